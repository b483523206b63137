package dev.footfall.aggregate;

import dev.footfall.time.Step;
import dev.footfall.time.TimeWindow;
import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import dev.footfall.value.OrderedNumbers;
import dev.footfall.value.ValueCodec;
import dev.footfall.value.ValueType;
import org.jspecify.annotations.Nullable;

/**
 * Computes a sum whose terms halve with each half-life. Stored terms never need to be updated: it
 * keeps the exact sum of each value times 2^(event time / half-life), and divides that by 2^(as-of
 * time / half-life) for the result. Both times are rounded down to the step.
 */
final class DecayedSum implements MergeableAggregate {
  /**
   * Limits the state's size, since the exact sum needs one bit for each half-life in its window.
   */
  private static final long MAX_HALF_LIVES = 100_000;

  private final ValueType type;
  private final long halfLife;
  private final Step step;
  private boolean empty = true;
  private Dyadic scaledSum = Dyadic.ZERO;
  private double nonFinite;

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
    empty = true;
    scaledSum = Dyadic.ZERO;
    nonFinite = 0;
  }

  @Override
  public void add(long time, ByteReader arguments) {
    empty = false;
    double value = ((Number) ValueCodec.read(type, arguments)).doubleValue();
    if (Double.isFinite(value)) {
      scaledSum = scaledSum.plus(Dyadic.of(value).times(growth(time)));
    } else {
      nonFinite += value;
    }
  }

  @Override
  public void merge(ByteReader partial) {
    empty = false;
    scaledSum = scaledSum.plus(Dyadic.read(partial));
    nonFinite += partial.hasMore() ? OrderedNumbers.readDouble(partial) : 0;
  }

  @Override
  public void write(ByteWriter out) {
    scaledSum.write(out);
    if (nonFinite != 0) {
      OrderedNumbers.writeDouble(nonFinite, out);
    }
  }

  @Override
  public @Nullable Object result(long asOf) {
    return empty ? null : nonFinite + scaledSum.dividedBy(growth(asOf));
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
}
