package dev.footfall.format.protobuf;

import dev.footfall.event.BadRecord;
import dev.footfall.event.Reason;
import dev.footfall.event.text.FormatOptions;
import dev.footfall.format.tree.TreeCodec;
import dev.footfall.schema.EventTable;
import java.io.IOException;
import java.util.Map;
import org.apache.hbase.thirdparty.com.google.protobuf.CodedInputStream;
import org.apache.hbase.thirdparty.com.google.protobuf.Descriptors.Descriptor;
import org.apache.hbase.thirdparty.com.google.protobuf.DynamicMessage;
import org.jspecify.annotations.Nullable;

/** The format {@code protobuf}. */
public final class Protobuf implements TreeCodec {
  private final Descriptor written;
  private final Descriptor read;
  private final MessageTrees trees;
  private final TreeMessages messages;

  public Protobuf(EventTable table, ClassLoader userCode) {
    MessageTypes types = new MessageTypes(table, userCode);
    written = types.declared();
    read = types.widened();
    trees =
        new MessageTrees(Boolean.parseBoolean(table.options().get(FormatOptions.READ_DEFAULTS)));
    messages =
        new TreeMessages(table.zone(), table.options().getOrDefault(FormatOptions.NULL_STRING, ""));
  }

  @Override
  public Map<String, @Nullable Object> read(byte[] value) {
    try {
      CodedInputStream in = CodedInputStream.newInstance(value);
      if (value.length > 0 && value[0] == 0) {
        skipRegistryHeader(in);
      }
      DynamicMessage message = DynamicMessage.parseFrom(read, in);
      in.checkLastTagWas(0);
      return trees.of(message);
    } catch (IOException e) {
      String cause = String.valueOf(e.getMessage());
      throw new BadRecord(
          Reason.MALFORMED,
          cause.contains("ended unexpectedly")
              ? "the Protobuf record is cut short, or is not a " + read.getFullName()
              : "the Protobuf record is not a " + read.getFullName() + ": " + cause);
    }
  }

  @Override
  public byte[] write(Map<String, @Nullable Object> fields) {
    return messages.message(written, fields).toByteArray();
  }

  /**
   * Skips what Confluent's serializer puts first: a zero byte, a schema id, and the list of indexes
   * that leads to the message in its file. No message starts with a zero byte.
   */
  private static void skipRegistryHeader(CodedInputStream in) throws IOException {
    in.skipRawBytes(1 + Integer.BYTES);
    for (int indexes = in.readSInt32(); indexes > 0; indexes--) {
      in.readSInt32();
    }
  }
}
