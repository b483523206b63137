package dev.footfall.aggregate;

import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import dev.footfall.value.OrderedNumbers;
import dev.footfall.value.ValueType;
import java.util.Arrays;

/**
 * Keeps the exact sums of the first few powers of some numbers, for variance, skewness and
 * kurtosis. For a DECIMAL, it uses the unscaled values. The central moments are computed exactly
 * too, so they do not suffer from the usual loss of precision through cancellation.
 *
 * <p>The stored bytes are the count, a form, and the sums. The form is {@code FINITE}, or {@code
 * COUNTED} and the number of values that are not finite. Format 1 has a 0 in place of those two.
 */
abstract class PowerSums implements MergeableAggregate, RetractableAccumulator {
  private static final int FINITE = 1;
  private static final int COUNTED = 2;

  final ValueType type;
  long count;
  private long notFinite;
  private final Dyadic[] sums;

  PowerSums(AggregateCall call, int highestPower) {
    type = call.argumentTypes().get(0);
    sums = new Dyadic[highestPower];
    Arrays.fill(sums, Dyadic.ZERO);
  }

  @Override
  public final void clear() {
    count = 0;
    notFinite = 0;
    Arrays.fill(sums, Dyadic.ZERO);
  }

  @Override
  public final void add(long time, ByteReader arguments) {
    count++;
    Dyadic value;
    if (type.floating()) {
      double number = OrderedNumbers.readDouble(arguments);
      notFinite += Double.isFinite(number) ? 0 : 1;
      value = Double.isFinite(number) ? Dyadic.of(number) : Dyadic.ZERO;
    } else {
      value = new Dyadic(OrderedNumbers.readInteger(arguments), 0);
    }
    Dyadic power = Dyadic.of(1L);
    for (int i = 0; i < sums.length; i++) {
      power = power.times(value);
      sums[i] = sums[i].plus(power);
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
  public final long count() {
    return count;
  }

  @Override
  public final void write(ByteWriter out) {
    out.writeUnsigned(count).write(finite() ? FINITE : COUNTED);
    if (!finite()) {
      out.writeUnsigned(notFinite);
    }
    for (Dyadic sum : sums) {
      sum.write(out);
    }
  }

  /** Returns the central moment of the given order, multiplied by {@code count^order}. */
  final Dyadic moment(int order) {
    // With S1 as the sum of the values, this is sum((n * x - S1)^order) / n. It is expanded as a
    // polynomial in -S1 and evaluated by Horner's rule.
    Dyadic negatedSum = sums[0].negated();
    Dyadic moment = negatedSum.times(Dyadic.of(1L - order));
    Dyadic countPower = Dyadic.of(1L);
    long binomial = order;
    for (int power = 2; power <= order; power++) {
      countPower = countPower.times(Dyadic.of(count));
      binomial = binomial * (order - power + 1) / power;
      Dyadic term = sums[power - 1].times(countPower).times(Dyadic.of(binomial));
      moment = moment.times(negatedSum).plus(term);
    }
    return moment;
  }

  final boolean finite() {
    return notFinite == 0;
  }

  private void combine(ByteReader partial, int sign) {
    count += sign * partial.readUnsigned();
    int form = partial.read();
    notFinite += sign * (form == FINITE ? 0 : form == COUNTED ? partial.readUnsigned() : 1);
    for (int i = 0; i < sums.length; i++) {
      Dyadic sum = Dyadic.read(partial);
      sums[i] = sums[i].plus(sign < 0 ? sum.negated() : sum);
    }
  }
}
