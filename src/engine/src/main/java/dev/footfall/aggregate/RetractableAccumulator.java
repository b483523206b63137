package dev.footfall.aggregate;

import dev.footfall.value.ByteReader;

/**
 * An accumulator from which a partial result can be subtracted exactly. If it is an item's
 * accumulator in a {@link MultisetAggregate}, its bytes must start with its count, written by
 * {@code writeUnsigned}.
 */
public interface RetractableAccumulator extends Accumulator {
  /** Subtracts a partial result that was merged earlier. */
  void subtract(ByteReader partial);

  long count();
}
