package dev.footfall.aggregate;

import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import java.math.BigInteger;

/**
 * The exact number {@code mantissa * 2^exponent}. This form can represent every integer and finite
 * double, and all their sums and products. Totals that use it have no rounding errors, so they
 * neither drift nor depend on the order of the events.
 */
record Dyadic(BigInteger mantissa, long exponent) {
  static final Dyadic ZERO = of(0L);

  private static final int FRACTION_BITS = 52;

  static Dyadic of(long value) {
    return new Dyadic(BigInteger.valueOf(value), 0);
  }

  static Dyadic of(double finite) {
    if (finite == 0) {
      return ZERO;
    }
    int exponent = Math.max(Math.getExponent(finite), Double.MIN_EXPONENT) - FRACTION_BITS;
    long mantissa = (long) Math.scalb(finite, -exponent);
    int zeros = Long.numberOfTrailingZeros(mantissa);
    return new Dyadic(BigInteger.valueOf(mantissa >> zeros), exponent + (long) zeros);
  }

  static Dyadic read(ByteReader in) {
    return new Dyadic(new BigInteger(in.readSized()), in.readOrdered());
  }

  void write(ByteWriter out) {
    out.writeSized(mantissa.toByteArray()).writeOrdered(exponent);
  }

  boolean isZero() {
    return mantissa.signum() == 0;
  }

  Dyadic plus(Dyadic other) {
    if (isZero() || other.isZero()) {
      return isZero() ? other : this;
    }
    long common = Math.min(exponent, other.exponent);
    return new Dyadic(mantissaAt(common).add(other.mantissaAt(common)), common);
  }

  Dyadic times(Dyadic other) {
    return new Dyadic(mantissa.multiply(other.mantissa), exponent + other.exponent);
  }

  /** Returns the quotient, computed with far more precision than a double has and then rounded. */
  double dividedBy(Dyadic divisor) {
    int extra = Math.max(0, divisor.mantissa.bitLength() - mantissa.bitLength() + 2 * Long.SIZE);
    BigInteger quotient = mantissa.shiftLeft(extra).divide(divisor.mantissa);
    return new Dyadic(quotient, exponent - divisor.exponent - extra).toDouble();
  }

  /** Returns the same number without the mantissa's trailing zeros. */
  Dyadic trimmed() {
    int zeros = mantissa.getLowestSetBit();
    return zeros < 0 ? ZERO : new Dyadic(mantissa.shiftRight(zeros), exponent + zeros);
  }

  Dyadic negated() {
    return new Dyadic(mantissa.negate(), exponent);
  }

  /** Returns the value, which must be a whole number. */
  BigInteger toInteger() {
    return mantissaAt(0);
  }

  /** The nearest double. */
  double toDouble() {
    // Keep the leading bits. Set the last of them if any dropped bit is set, so that the conversion
    // to double rounds correctly.
    int cut = Math.max(0, mantissa.bitLength() - (Long.SIZE - 2));
    long leading = mantissa.shiftRight(cut).longValue();
    boolean inexact = cut > 0 && mantissa.getLowestSetBit() < cut;
    long scale = Math.max(Short.MIN_VALUE, Math.min(Short.MAX_VALUE, exponent + cut));
    return Math.scalb((double) (inexact ? leading | 1 : leading), (int) scale);
  }

  private BigInteger mantissaAt(long lowerExponent) {
    return mantissa.shiftLeft(Math.toIntExact(exponent - lowerExponent));
  }
}
