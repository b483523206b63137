package dev.footfall.aggregate;

import dev.footfall.time.Step;
import dev.footfall.time.TimeWindow;
import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import dev.footfall.value.ValueCodec;
import dev.footfall.value.ValueType;
import org.jspecify.annotations.Nullable;

/**
 * Computes a sum whose terms halve with each half-life. Stored terms never need to be updated: it
 * keeps the exact sum of each value times 2^(event time / half-life), and divides that by 2^(as-of
 * time / half-life) for the result. Both times are rounded down to the step.
 *
 * <p>The stored bytes are a 0, the numbers of values and of those that are not finite, and the sum.
 * Format 1 has the sum, which never starts with a 0, followed by a double if any value is not
 * finite.
 */
final class DecayedSum implements MergeableAggregate, RetractableAccumulator {
  /**
   * Limits the state's size, since the exact sum needs one bit for each half-life in its window.
   */
  private static final long MAX_HALF_LIVES = 100_000;

  private final ValueType type;
  private final long halfLife;
  private final Step step;
  private long count;
  private Dyadic scaledSum = Dyadic.ZERO;
  private long notFinite;

  DecayedSum(AggregateCall call) {
    type = call.argumentTypes().get(0);
    halfLife = call.constants().get(0).longValue();
    step = Step.of(call.constants().get(1).longValue(), call.zone());
  }

  @Override
  public void check(TimeWindow window) {
    if (window.lower().isEmpty()) {
      throw new IllegalArgumentException(
          "DECAYED_SUM needs a lower bound, as in FILTER (WHERE event_time >= AGO('30d', '1h'))");
    }
    if (window.lower().stream()
        .allMatch(bound -> (bound.length() + bound.step().millis()) / MAX_HALF_LIVES >= halfLife)) {
      throw new IllegalArgumentException(
          "the window of DECAYED_SUM must be under "
              + MAX_HALF_LIVES
              + " half-lives; shorten it, or lengthen the half-life");
    }
  }

  @Override
  public void clear() {
    count = 0;
    scaledSum = Dyadic.ZERO;
    notFinite = 0;
  }

  @Override
  public void add(long time, ByteReader arguments) {
    count++;
    double value = ((Number) ValueCodec.read(type, arguments)).doubleValue();
    if (Double.isFinite(value)) {
      scaledSum = scaledSum.plus(Dyadic.of(value).times(growth(time)));
    } else {
      notFinite++;
    }
  }

  @Override
  public void merge(ByteReader partial) {
    if (partial.array()[partial.position()] == 0) {
      combine(partial, 1);
    } else {
      count++;
      scaledSum = scaledSum.plus(Dyadic.read(partial));
      notFinite += partial.hasMore() ? 1 : 0;
    }
  }

  @Override
  public void subtract(ByteReader partial) {
    combine(partial, -1);
  }

  @Override
  public long count() {
    return count;
  }

  @Override
  public void write(ByteWriter out) {
    scaledSum.write(out.write(0).writeUnsigned(count).writeUnsigned(notFinite));
  }

  @Override
  public @Nullable Object result(long asOf) {
    return count == 0 ? null : notFinite > 0 ? Double.NaN : scaledSum.dividedBy(growth(asOf));
  }

  @Override
  public long nextChange(long asOf) {
    return step.next(asOf);
  }

  private Dyadic growth(long instant) {
    long time = step.floor(instant);
    Dyadic part =
        Dyadic.of(StrictMath.pow(2, (double) Math.floorMod(time, halfLife) / (double) halfLife));
    return new Dyadic(part.mantissa(), part.exponent() + Math.floorDiv(time, halfLife));
  }

  private void combine(ByteReader partial, int sign) {
    partial.skip(1);
    count += sign * partial.readUnsigned();
    notFinite += sign * partial.readUnsigned();
    Dyadic sum = Dyadic.read(partial);
    if (sign < 0) {
      // The oldest terms have the lowest bits, which would stay behind as zeros.
      scaledSum = scaledSum.plus(sum.negated()).trimmed();
    } else {
      include(sum);
    }
  }

  /**
   * Adds a term. A keyed table's row may be dated so far ahead that the exact sum would not fit in
   * memory. No window is that long, so its weight is then beyond any double.
   */
  private void include(Dyadic term) {
    if (!term.isZero()
        && !scaledSum.isZero()
        && Math.abs(term.exponent() - scaledSum.exponent()) > 2 * MAX_HALF_LIVES) {
      notFinite++;
    } else {
      scaledSum = scaledSum.plus(term);
    }
  }
}
