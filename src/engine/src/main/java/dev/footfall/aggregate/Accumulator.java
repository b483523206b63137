package dev.footfall.aggregate;

import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;

/** Builds a partial result from events and from other partial results. */
public interface Accumulator {
  void clear();

  /** Adds one event. */
  void add(long time, ByteReader arguments);

  /**
   * Merges a partial result that {@link #write} wrote. It takes up all the reader's remaining
   * bytes.
   */
  void merge(ByteReader partial);

  /** Writes the partial result. It is called only after at least one event has been added. */
  void write(ByteWriter out);
}
