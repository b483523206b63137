package dev.footfall.aggregate;

import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import dev.footfall.value.OrderedNumbers;
import dev.footfall.value.ValueType;
import java.math.BigDecimal;

/**
 * Keeps the count and the exact sum of some numbers. For a DECIMAL, it sums the unscaled values.
 * Infinities and NaN are counted separately, so that they can be subtracted when their events
 * expire.
 *
 * <p>The stored bytes are the count, followed by one of three forms: {@code SMALL} and a long;
 * {@code FINITE} and a {@link Dyadic}; or {@code SPECIAL}, a dyadic and the two counts of
 * infinities.
 */
class ExactTotal implements RetractableAccumulator {
  private static final int SMALL = 0;
  private static final int FINITE = 1;
  private static final int SPECIAL = 2;

  private final ValueType type;
  private long count;
  // The sum is small + large. Adding to large allocates, and whole numbers seldom need it.
  private long small;
  private Dyadic large = Dyadic.ZERO;
  // NaN is counted in both fields, because the sum of both infinities is NaN.
  private long positiveInfinities;
  private long negativeInfinities;

  ExactTotal(ValueType type) {
    this.type = type;
  }

  @Override
  public final void clear() {
    count = 0;
    small = 0;
    large = Dyadic.ZERO;
    positiveInfinities = 0;
    negativeInfinities = 0;
  }

  @Override
  public void add(long time, ByteReader arguments) {
    count++;
    if (type.floating()) {
      addDouble(OrderedNumbers.readDouble(arguments));
    } else if (OrderedNumbers.isSmall(arguments)) {
      addSmall(arguments.readOrdered());
    } else {
      large = large.plus(new Dyadic(OrderedNumbers.readInteger(arguments), 0));
    }
  }

  @Override
  public final void merge(ByteReader partial) {
    combine(partial, 1);
  }

  @Override
  public final void subtract(ByteReader partial) {
    combine(partial, -1);
  }

  @Override
  public final void write(ByteWriter out) {
    out.writeUnsigned(count);
    if (!finite()) {
      exact().write(out.write(SPECIAL));
      out.writeUnsigned(positiveInfinities).writeUnsigned(negativeInfinities);
    } else if (large.isZero() && small != Long.MIN_VALUE) {
      out.write(SMALL).writeOrdered(small);
    } else {
      exact().write(out.write(FINITE));
    }
  }

  @Override
  public final long count() {
    return count;
  }

  final ValueType type() {
    return type;
  }

  /** The sum of whole numbers or decimals. */
  final BigDecimal toDecimal() {
    return new BigDecimal(exact().toInteger(), type.scale());
  }

  /** The sum of floating-point numbers. */
  final double toDouble() {
    if (finite()) {
      return exact().toDouble();
    }
    return (positiveInfinities > 0 ? Double.POSITIVE_INFINITY : 0)
        + (negativeInfinities > 0 ? Double.NEGATIVE_INFINITY : 0);
  }

  private boolean finite() {
    return positiveInfinities == 0 && negativeInfinities == 0;
  }

  private Dyadic exact() {
    return small == 0 ? large : large.plus(Dyadic.of(small));
  }

  private void combine(ByteReader partial, int sign) {
    count += sign * partial.readUnsigned();
    int form = partial.read();
    if (form == SMALL) {
      addSmall(sign * partial.readOrdered());
      return;
    }
    Dyadic sum = Dyadic.read(partial);
    large = large.plus(sign < 0 ? sum.negated() : sum);
    if (form == SPECIAL) {
      positiveInfinities += sign * partial.readUnsigned();
      negativeInfinities += sign * partial.readUnsigned();
    }
  }

  private void addSmall(long value) {
    long sum = small + value;
    if (((small ^ sum) & (value ^ sum)) < 0) {
      large = large.plus(Dyadic.of(value));
    } else {
      small = sum;
    }
  }

  private void addDouble(double value) {
    if (Double.isFinite(value)) {
      large = large.plus(Dyadic.of(value));
    } else {
      positiveInfinities += value < 0 ? 0 : 1;
      negativeInfinities += value > 0 ? 0 : 1;
    }
  }
}
