package dev.footfall.value;

import java.math.BigInteger;

/** Encodes big integers and doubles so that their bytes sort as the numbers do. */
public final class OrderedNumbers {
  private OrderedNumbers() {}

  /** Writes an integer of up to 127 bytes in the encoding of {@link ByteWriter#writeOrdered}. */
  static void writeInteger(BigInteger value, ByteWriter out) {
    byte[] bytes = value.toByteArray();
    int width = (value.bitLength() + 7) / 8;
    out.write(value.signum() < 0 ? 0x7F - width : 0x80 + width);
    out.write(bytes, bytes.length - width, bytes.length);
  }

  /** Whether the next integer can be read with {@link ByteReader#readOrdered}. */
  public static boolean isSmall(ByteReader in) {
    int head = in.array()[in.position()] & 0xFF;
    return head > 0x7F - Long.BYTES && head < 0x80 + Long.BYTES;
  }

  public static BigInteger readInteger(ByteReader in) {
    if (isSmall(in)) {
      return BigInteger.valueOf(in.readOrdered());
    }
    int head = in.read();
    int width = head < 0x80 ? 0x7F - head : head - 0x80;
    byte[] signed = new byte[width + 1];
    signed[0] = (byte) (head < 0x80 ? -1 : 0);
    System.arraycopy(in.read(width), 0, signed, 1, width);
    return new BigInteger(signed);
  }

  /** Writes a double. Negative zero is written as zero, and NaN sorts after every other value. */
  public static void writeDouble(double value, ByteWriter out) {
    long bits = Double.doubleToLongBits(value + 0.0);
    out.writeFixed(bits < 0 ? ~bits : bits ^ Long.MIN_VALUE, Long.BYTES);
  }

  public static double readDouble(ByteReader in) {
    long bits = in.readFixed(Long.BYTES);
    return Double.longBitsToDouble(bits < 0 ? bits ^ Long.MIN_VALUE : ~bits);
  }
}
