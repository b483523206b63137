package dev.footfall.pipeline.deadletter;

import dev.footfall.event.Limits;
import dev.footfall.format.tree.ByteText;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Finds what may be a user's id in a binary record that cannot be decoded. Avro and Protobuf write
 * a number as a varint, and text after a varint of its length, so every offset is tried as both.
 */
final class EmbeddedValues {
  private static final int VARINT_BITS = 7;
  private static final int MORE = 0x80;

  private EmbeddedValues() {}

  static Stream<String> of(byte[] record) {
    return IntStream.range(0, record.length).boxed().flatMap(offset -> at(record, offset).stream());
  }

  private static List<String> at(byte[] record, int offset) {
    long varint = 0;
    int next = offset;
    do {
      if (next == record.length || (next - offset) * VARINT_BITS >= Long.SIZE) {
        return List.of();
      }
      varint |= (long) (record[next] & (MORE - 1)) << ((next - offset) * VARINT_BITS);
    } while ((record[next++] & MORE) != 0);
    List<String> found = new ArrayList<>();
    // Avro moves a number's sign to its lowest bit, and Protobuf mostly does not.
    for (long number : new long[] {varint, (varint >>> 1) ^ -(varint & 1)}) {
      found.add(Long.toString(number));
      if (number > 0 && number <= Math.min(Limits.KEY_BYTES, record.length - next)) {
        found.add(ByteText.of(Arrays.copyOfRange(record, next, next + (int) number)));
      }
    }
    return found;
  }
}
