package dev.footfall.aggregate;

import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import dev.footfall.value.ValueCodec;
import dev.footfall.value.ValueType;
import org.apache.datasketches.kll.KllDoublesSketch;
import org.apache.datasketches.memory.Memory;
import org.apache.datasketches.quantilescommon.QuantileSearchCriteria;
import org.jspecify.annotations.Nullable;

/**
 * Estimates a percentile with a KLL sketch with k = 200. The result's rank is within 1.33% of the
 * requested rank, with 99% confidence.
 */
final class ApproxPercentile implements MergeableAggregate {
  private static final int K = 200;

  private final ValueType type;
  private final double fraction;
  private KllDoublesSketch sketch = KllDoublesSketch.newHeapInstance(K);

  ApproxPercentile(AggregateCall call) {
    type = call.argumentTypes().get(0);
    fraction = call.constants().get(0).doubleValue();
  }

  @Override
  public void clear() {
    sketch.reset();
  }

  @Override
  public void add(long time, ByteReader arguments) {
    sketch.update(((Number) ValueCodec.read(type, arguments)).doubleValue());
  }

  @Override
  public void merge(ByteReader partial) {
    KllDoublesSketch other = KllDoublesSketch.heapify(Memory.wrap(partial.readRest()));
    if (sketch.isEmpty()) {
      sketch = other;
    } else {
      sketch.merge(other);
    }
  }

  @Override
  public void write(ByteWriter out) {
    out.write(sketch.toByteArray());
  }

  @Override
  public @Nullable Object result(long asOf) {
    return sketch.isEmpty() ? null : sketch.getQuantile(fraction, QuantileSearchCriteria.INCLUSIVE);
  }
}
