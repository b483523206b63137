package dev.footfall.aggregate;

import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import org.apache.datasketches.hll.HllSketch;
import org.apache.datasketches.hll.Union;

/**
 * Estimates a distinct count with a HyperLogLog sketch of 4,096 registers, whose standard error is
 * 1.6%.
 */
final class ApproxCountDistinct implements MergeableAggregate {
  private static final int LOG_REGISTERS = 12;

  private final Union union = new Union(LOG_REGISTERS);

  @Override
  public void clear() {
    union.reset();
  }

  @Override
  public void add(long time, ByteReader arguments) {
    union.update(arguments.readRest());
  }

  @Override
  public void merge(ByteReader partial) {
    union.update(HllSketch.heapify(partial.readRest()));
  }

  @Override
  public void write(ByteWriter out) {
    out.write(union.getResult().toCompactByteArray());
  }

  @Override
  public Object result(long asOf) {
    // The sketch's default estimator would depend on the order of the updates.
    return Math.round(union.getCompositeEstimate());
  }
}
