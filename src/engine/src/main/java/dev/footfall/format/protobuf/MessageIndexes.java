package dev.footfall.format.protobuf;

import dev.footfall.event.BadRecord;
import dev.footfall.event.Excerpt;
import dev.footfall.event.Reason;
import dev.footfall.event.text.FormatOptions;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import org.apache.hbase.thirdparty.com.google.protobuf.CodedInputStream;
import org.apache.hbase.thirdparty.com.google.protobuf.Descriptors.Descriptor;
import org.apache.hbase.thirdparty.com.google.protobuf.DynamicMessage;
import org.jspecify.annotations.Nullable;

/**
 * Checks the indexes with which Confluent's serializer says which message of its file a record is.
 * The producer's file may list its messages in another order than the table's. So other indexes are
 * accepted if the record fits the declared message, and not the one that they lead to here.
 */
final class MessageIndexes {
  private final Descriptor declared;
  private final boolean stated;
  private final List<String> accepted;

  /** Takes the value of the option that states the indexes, if the table has it. */
  MessageIndexes(Descriptor declared, @Nullable String option) {
    this.declared = declared;
    stated = option != null;
    accepted =
        option == null
            ? List.of(path(declared, true), path(declared, false))
            : List.of(option.strip().split("\\s*[,;]\\s*", -1));
  }

  /** Reads the indexes, and throws {@link BadRecord} if the rest is another type of message. */
  void check(CodedInputStream in, byte[] record) throws IOException {
    List<Integer> indexes = new ArrayList<>();
    StringJoiner joined = new StringJoiner(".").setEmptyValue("0");
    for (int left = in.readSInt32(); left > 0; left--) {
      int index = in.readSInt32();
      indexes.add(index);
      joined.add(Integer.toString(index));
    }
    if (accepted.contains(joined.toString()) || accepted.contains("any")) {
      return;
    }
    Descriptor other = at(indexes.isEmpty() ? List.of(0) : indexes);
    int start = in.getTotalBytesRead();
    if (stated || !fits(declared, record, start) || (other != null && fits(other, record, start))) {
      throw new BadRecord(
          Reason.MALFORMED,
          "the record's message index is %s%s, and that of %s is %s; if the producer's file has another order, set '%s'"
              .formatted(
                  Excerpt.of(joined.toString(), 40),
                  other == null || stated ? "" : " (" + other.getFullName() + ")",
                  declared.getFullName(),
                  accepted.get(0),
                  FormatOptions.MESSAGE_INDEXES));
    }
  }

  private @Nullable Descriptor at(List<Integer> indexes) {
    Descriptor found = null;
    for (int index : indexes) {
      List<Descriptor> types =
          found == null ? declared.getFile().getMessageTypes() : found.getNestedTypes();
      if (index < 0 || index >= types.size()) {
        return null;
      }
      found = types.get(index);
    }
    return found;
  }

  private static boolean fits(Descriptor type, byte[] record, int start) {
    try {
      return DynamicMessage.parseFrom(
              type, CodedInputStream.newInstance(record, start, record.length - start))
          .getUnknownFields()
          .isEmpty();
    } catch (IOException ofAnotherType) {
      return false;
    }
  }

  /**
   * The types that protoc makes up for maps have a place in a descriptor, but not in its source.
   */
  private static String path(Descriptor type, boolean countMaps) {
    Descriptor outer = type.getContainingType();
    if (outer == null) {
      return Integer.toString(type.getIndex());
    }
    return path(outer, countMaps)
        + "."
        + outer.getNestedTypes().stream()
            .limit(type.getIndex())
            .filter(it -> countMaps || !it.getOptions().getMapEntry())
            .count();
  }
}
