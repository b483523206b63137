package dev.footfall.aggregate;

import dev.footfall.value.ByteReader;

/** An accumulator that can be undone exactly. Its bytes start with its count, unsigned. */
public interface RetractableAccumulator extends Accumulator {
  /** Takes out a partial result that was merged before. */
  void subtract(ByteReader partial);

  long count();
}
