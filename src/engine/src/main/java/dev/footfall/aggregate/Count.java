package dev.footfall.aggregate;

import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;

/** Computes {@code COUNT}. It is also the accumulator of each item in most multiset aggregates. */
final class Count implements MergeableAggregate, RetractableAccumulator {
  private long count;

  @Override
  public void clear() {
    count = 0;
  }

  @Override
  public void add(long time, ByteReader arguments) {
    count++;
  }

  @Override
  public void merge(ByteReader partial) {
    count += partial.readUnsigned();
  }

  @Override
  public void subtract(ByteReader partial) {
    count -= partial.readUnsigned();
  }

  @Override
  public void write(ByteWriter out) {
    out.writeUnsigned(count);
  }

  @Override
  public long count() {
    return count;
  }

  @Override
  public Object result(long asOf) {
    return count;
  }
}
