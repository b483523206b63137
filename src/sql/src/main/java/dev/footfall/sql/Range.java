package dev.footfall.sql;

import dev.footfall.value.ValueType;
import java.math.BigInteger;

/** The least and the greatest value that a whole number can have. */
record Range(BigInteger low, BigInteger high) {
  static Range of(long low, long high) {
    return new Range(BigInteger.valueOf(low), BigInteger.valueOf(high));
  }

  /** Returns the range of the whole part of a type's values. A DOUBLE's exceeds every other. */
  static Range of(ValueType type) {
    return switch (type.kind()) {
      case BOOLEAN -> of(0, 1);
      case TINYINT -> of(Byte.MIN_VALUE, Byte.MAX_VALUE);
      case SMALLINT -> of(Short.MIN_VALUE, Short.MAX_VALUE);
      case INT -> of(Integer.MIN_VALUE, Integer.MAX_VALUE);
      case BIGINT -> of(Long.MIN_VALUE, Long.MAX_VALUE);
      case DECIMAL -> ofDigits(type.precision() - type.scale());
      default -> ofDigits(309);
    };
  }

  boolean fits(ValueType type) {
    return equals(within(type));
  }

  Range within(ValueType type) {
    Range limits = of(type);
    return new Range(limits.clamp(low), limits.clamp(high));
  }

  Range or(Range other) {
    return new Range(low.min(other.low), high.max(other.high));
  }

  Range negated() {
    return new Range(high.negate(), low.negate());
  }

  Range eitherSign() {
    return or(negated());
  }

  Range plus(Range other) {
    return new Range(low.add(other.low), high.add(other.high));
  }

  Range times(Range other) {
    return times(other.low).or(times(other.high));
  }

  private Range times(BigInteger factor) {
    return only(low.multiply(factor)).or(only(high.multiply(factor)));
  }

  Range dividedBy(Range divisor) {
    if (divisor.low.signum() < 0 && divisor.high.compareTo(BigInteger.ONE.negate()) >= 0) {
      return eitherSign();
    }
    BigInteger nearestZero =
        divisor.low.signum() < 0 ? divisor.high : divisor.low.max(BigInteger.ONE);
    return of(0, 0).or(only(low.divide(nearestZero))).or(only(high.divide(nearestZero)));
  }

  static Range only(BigInteger value) {
    return new Range(value, value);
  }

  private BigInteger clamp(BigInteger value) {
    return value.max(low).min(high);
  }

  private static Range ofDigits(int digits) {
    return only(BigInteger.TEN.pow(digits).subtract(BigInteger.ONE)).eitherSign();
  }
}
