package dev.footfall.aggregate;

import dev.footfall.value.ByteReader;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Gives a {@link MultisetAggregate} access to the items that are in its window. */
public interface Items {
  /** Returns the number of distinct items. */
  long distinct();

  /** Returns the number of events, which is the number of items including repeats. */
  long total();

  /** Returns the item at a zero-based index in the ascending list of all items, with repeats. */
  ByteReader at(long rank);

  /** Passes each item and its accumulator's bytes to the visitor, in ascending order of item. */
  void forEach(BiConsumer<ByteReader, ByteReader> visitor);

  /**
   * Passes the items to the visitor, most frequent first, until it returns false. Among equally
   * frequent items, the smallest comes first. This requires {@link MultisetAggregate#ranks}.
   */
  void byFrequency(Predicate<ByteReader> visitor);

  /**
   * Returns an aggregate to which each distinct item has been added once. A multiset aggregate that
   * calls this must not call {@link #distinct}, {@link #total} or {@link #at}, because the items'
   * tree caches one kind of summary.
   */
  MergeableAggregate aggregate(Supplier<MergeableAggregate> empty);
}
