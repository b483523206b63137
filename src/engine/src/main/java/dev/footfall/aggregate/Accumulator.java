package dev.footfall.aggregate;

import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;

/** A partial result under construction. */
public interface Accumulator {
  void clear();

  /** Takes in one event. */
  void add(long time, ByteReader arguments);

  /** Takes in what {@link #write} wrote, which is all that the reader has left. */
  void merge(ByteReader partial);

  /** Writes the partial result, which holds at least one event. */
  void write(ByteWriter out);
}
