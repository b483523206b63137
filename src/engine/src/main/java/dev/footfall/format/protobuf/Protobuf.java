package dev.footfall.format.protobuf;

import dev.footfall.event.BadRecord;
import dev.footfall.event.Reason;
import dev.footfall.event.text.FormatOptions;
import dev.footfall.format.tree.Coercion;
import dev.footfall.format.tree.TreeCodec;
import dev.footfall.schema.EventTable;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.hbase.thirdparty.com.google.protobuf.CodedInputStream;
import org.apache.hbase.thirdparty.com.google.protobuf.Descriptors.Descriptor;
import org.apache.hbase.thirdparty.com.google.protobuf.Descriptors.FieldDescriptor;
import org.apache.hbase.thirdparty.com.google.protobuf.DynamicMessage;
import org.jspecify.annotations.Nullable;

/** The format {@code protobuf}. */
public final class Protobuf implements TreeCodec {
  private final Descriptor written;
  private final Descriptor read;
  private final boolean readDefaults;
  private final MessageIndexes indexes;
  private final Map<String, Optional<String>> defaults = new HashMap<>();
  private final MessageTrees trees;
  private final TreeMessages messages;

  public Protobuf(EventTable table, ClassLoader userCode) {
    MessageTypes types = new MessageTypes(table, userCode);
    written = types.declared();
    read = types.widened();
    readDefaults = Boolean.parseBoolean(table.options().get(FormatOptions.READ_DEFAULTS));
    indexes = new MessageIndexes(read, table.options().get(FormatOptions.MESSAGE_INDEXES));
    trees = new MessageTrees(readDefaults);
    messages =
        new TreeMessages(table.zone(), table.options().getOrDefault(FormatOptions.NULL_STRING, ""));
  }

  @Override
  public Map<String, @Nullable Object> read(byte[] value) {
    try {
      CodedInputStream in = CodedInputStream.newInstance(value);
      if (value.length > 0 && value[0] == 0) {
        // Confluent's serializer puts a zero byte and a schema id first. No message starts so.
        in.skipRawBytes(1 + Integer.BYTES);
        indexes.check(in, value);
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

  @Override
  public @Nullable String unset(String path) {
    return defaults.computeIfAbsent(path, it -> defaultAt(read, it)).orElse(null);
  }

  private Optional<String> defaultAt(Descriptor type, String path) {
    String[] parts = path.split("\\.", 2);
    for (FieldDescriptor field : type.getFields()) {
      if (!field.getName().equalsIgnoreCase(parts[0])) {
        continue;
      } else if (field.getJavaType() == FieldDescriptor.JavaType.MESSAGE) {
        return parts.length == 1 ? Optional.empty() : defaultAt(field.getMessageType(), parts[1]);
      }
      return Optional.of(field.getDefaultValue())
          .filter(it -> it instanceof Number || it instanceof String)
          .filter(it -> !field.hasPresence() || MessageTrees.takesDefault(field, readDefaults))
          .map(Coercion::text);
    }
    return Optional.empty();
  }
}
