package dev.footfall.value;

import java.util.Arrays;

/** A growing buffer that is reused on the per-event path. {@link ByteReader} reads it back. */
public final class ByteWriter {
  private byte[] bytes = new byte[64];
  private int size;

  public ByteWriter clear() {
    size = 0;
    return this;
  }

  /**
   * Returns the buffer without copying it. It is valid up to {@link #size}, until the next write.
   */
  public byte[] array() {
    return bytes;
  }

  public int size() {
    return size;
  }

  public byte[] toArray() {
    return Arrays.copyOf(bytes, size);
  }

  public ByteWriter write(int oneByte) {
    reserve(1);
    bytes[size++] = (byte) oneByte;
    return this;
  }

  public ByteWriter write(byte[] source) {
    return write(source, 0, source.length);
  }

  public ByteWriter write(byte[] source, int from, int to) {
    reserve(to - from);
    System.arraycopy(source, from, bytes, size, to - from);
    size += to - from;
    return this;
  }

  /** Writes the reader's remaining bytes, without advancing the reader. */
  public ByteWriter write(ByteReader source) {
    return write(source.array(), source.position(), source.end());
  }

  /** Writes the array's length and then its bytes. */
  public ByteWriter writeSized(byte[] source) {
    return writeUnsigned(source.length).write(source);
  }

  /** Writes the low {@code width} bytes, most significant first. */
  public ByteWriter writeFixed(long value, int width) {
    reserve(width);
    for (int shift = (width - 1) * Byte.SIZE; shift >= 0; shift -= Byte.SIZE) {
      bytes[size++] = (byte) (value >> shift);
    }
    return this;
  }

  /**
   * Writes a varint: seven bits in each byte, low bits first, with the top bit set if more follow.
   */
  public ByteWriter writeUnsigned(long value) {
    reserve(10);
    long rest = value;
    while ((rest & ~0x7FL) != 0) {
      bytes[size++] = (byte) (rest | 0x80);
      rest >>>= 7;
    }
    bytes[size++] = (byte) rest;
    return this;
  }

  /**
   * Writes a number so that the bytes sort as the numbers do. The first byte is {@code 0x80 + n},
   * or {@code 0x7F - n} for a negative number. It is followed by the number's n significant bytes,
   * most significant first.
   */
  public ByteWriter writeOrdered(long value) {
    int width = (Long.SIZE - Long.numberOfLeadingZeros(value < 0 ? ~value : value) + 7) / 8;
    return write(value < 0 ? 0x7F - width : 0x80 + width).writeFixed(value, width);
  }

  private void reserve(int more) {
    if (size + more > bytes.length) {
      bytes = Arrays.copyOf(bytes, Math.max(size + more, bytes.length * 2));
    }
  }
}
