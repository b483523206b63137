package dev.footfall.aggregate;

import dev.footfall.value.ByteReader;
import java.util.function.BiConsumer;
import java.util.function.Predicate;

/** The items of a {@link MultisetAggregate} that are in its window. */
public interface Items {
  /** How many different items there are. */
  long distinct();

  /** How many events there are. */
  long total();

  /** The item at a place, from 0, among all the events' items in ascending order. */
  ByteReader at(long rank);

  /** Gives each item and its weight, in ascending order of item. */
  void forEach(BiConsumer<ByteReader, ByteReader> visitor);

  /**
   * Gives the items from the most frequent down, smaller first, while the visitor returns true.
   * Only for a tally that {@link MultisetAggregate#ranks}.
   */
  void byFrequency(Predicate<ByteReader> visitor);
}
