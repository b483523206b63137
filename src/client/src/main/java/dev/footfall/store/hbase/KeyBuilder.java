package dev.footfall.store.hbase;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import org.apache.hadoop.hbase.util.Bytes;

/** Builds a row key from its parts. It is on the per-event path. */
public final class KeyBuilder {
  static final byte ESCAPED_ZERO = (byte) 0xff;
  public static final byte END_OF_TEXT = 1;

  private byte[] bytes = new byte[64];
  private int length;

  public KeyBuilder ascii(String text) {
    byte[] part = text.getBytes(US_ASCII);
    reserve(part.length);
    length = Bytes.putBytes(bytes, length, part, 0, part.length);
    return this;
  }

  /** Appends text as UTF-8. Each 00 byte is escaped as 00 FF, so that it is never a separator. */
  public KeyBuilder text(String text) {
    byte[] part = text.getBytes(UTF_8);
    reserve(2 * part.length);
    for (byte next : part) {
      bytes[length++] = next;
      if (next == 0) {
        bytes[length++] = ESCAPED_ZERO;
      }
    }
    return this;
  }

  public KeyBuilder separator() {
    return int8(0).int8(END_OF_TEXT);
  }

  public KeyBuilder int8(int value) {
    reserve(1);
    bytes[length++] = (byte) value;
    return this;
  }

  public KeyBuilder int32(int value) {
    reserve(Integer.BYTES);
    length = Bytes.putInt(bytes, length, value);
    return this;
  }

  /**
   * Appends a number so that greater values sort first. For a negative value the subtraction
   * overflows, which keeps the order because HBase compares unsigned bytes.
   */
  public KeyBuilder descending(long value) {
    reserve(Long.BYTES);
    length = Bytes.putLong(bytes, length, Long.MAX_VALUE - value);
    return this;
  }

  public byte[] build() {
    return Arrays.copyOf(bytes, length);
  }

  private void reserve(int more) {
    if (length + more > bytes.length) {
      bytes = Arrays.copyOf(bytes, 2 * (length + more));
    }
  }
}
