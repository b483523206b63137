package dev.footfall.aggregate;

import dev.footfall.value.ByteReader;
import org.jspecify.annotations.Nullable;

/**
 * An aggregate that needs each distinct item of the window. The window keeps a weight for each item
 * and slice, and their total for each item.
 */
public non-sealed interface MultisetAggregate extends Aggregate {
  @Nullable Object result(Items items);

  /** Moves the reader past the arguments that make the item. The others go to the weight. */
  default void skipItem(ByteReader arguments) {
    arguments.skip(arguments.end() - arguments.position());
  }

  default RetractableAccumulator newWeight() {
    return new Count();
  }

  /** Whether the result needs the items in order of frequency. */
  default boolean ranks() {
    return false;
  }

  /** Whether a repeat within a slice matters. */
  default boolean countsRepeats() {
    return true;
  }
}
