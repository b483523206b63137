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

  /** The buffer itself, valid up to {@link #size} and until the next write. */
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

  /** Copies what the reader has left, without moving it. */
  public ByteWriter write(ByteReader source) {
    return write(source.array(), source.position(), source.end());
  }

  /** The bytes after their length. */
  public ByteWriter writeSized(byte[] source) {
    return writeUnsigned(source.length).write(source);
  }

  /** The low {@code width} bytes, most significant first. */
  public ByteWriter writeFixed(long value, int width) {
    reserve(width);
    for (int shift = (width - 1) * Byte.SIZE; shift >= 0; shift -= Byte.SIZE) {
      bytes[size++] = (byte) (value >> shift);
    }
    return this;
  }

  /** Seven bits a byte, low bits first; the top bit says that more follow. */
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
   * A form that sorts as the numbers do: {@code 0x80 + n}, or {@code 0x7F - n} below zero, and then
   * the n bytes that are not just the sign.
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
