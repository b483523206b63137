package dev.footfall.value;

import java.util.Arrays;

/**
 * Reads the encodings that {@link ByteWriter} writes from a range of a byte array. A reader can be
 * pointed at other bytes with {@code wrap}, so the per-event path need not allocate one.
 */
public final class ByteReader {
  private byte[] bytes = {};
  private int position;
  private int end;

  public static ByteReader of(byte[] bytes) {
    return new ByteReader().wrap(bytes);
  }

  public ByteReader wrap(byte[] source) {
    return wrap(source, 0, source.length);
  }

  public ByteReader wrap(byte[] source, int from, int to) {
    bytes = source;
    position = from;
    end = to;
    return this;
  }

  public byte[] array() {
    return bytes;
  }

  public int position() {
    return position;
  }

  public int end() {
    return end;
  }

  public boolean hasMore() {
    return position < end;
  }

  public void skip(int count) {
    position += count;
  }

  /** The next byte, from 0 to 255. */
  public int read() {
    return bytes[position++] & 0xFF;
  }

  public byte[] read(int count) {
    position += count;
    return Arrays.copyOfRange(bytes, position - count, position);
  }

  public byte[] readRest() {
    return read(end - position);
  }

  public byte[] readSized() {
    return read(readCount());
  }

  public long readFixed(int width) {
    return append(0, width);
  }

  public int readCount() {
    return (int) readUnsigned();
  }

  public long readUnsigned() {
    byte next = bytes[position++];
    long value = next & 0x7F;
    for (int shift = 7; next < 0; shift += 7) {
      next = bytes[position++];
      value |= (next & 0x7FL) << shift;
    }
    return value;
  }

  public long readOrdered() {
    int head = read();
    return head < 0x80 ? append(-1, 0x7F - head) : append(0, head - 0x80);
  }

  private long append(long sign, int width) {
    long value = sign;
    for (int i = 0; i < width; i++) {
      value = value << Byte.SIZE | (bytes[position++] & 0xFF);
    }
    return value;
  }
}
