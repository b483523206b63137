package dev.footfall.aggregate;

import dev.footfall.value.ByteReader;
import org.jspecify.annotations.Nullable;

/**
 * An aggregate that needs every distinct <em>item</em> (argument value) in its window, such as a
 * distinct count or a median. The window keeps an accumulator, usually a count, for each item in
 * each slice. It also keeps each item's total, and subtracts from it as slices expire.
 */
public non-sealed interface MultisetAggregate extends Aggregate {
  @Nullable Object result(Items items);

  /** Moves the reader past the arguments that form the item. The rest go to its accumulator. */
  default void skipItem(ByteReader arguments) {
    arguments.skip(arguments.end() - arguments.position());
  }

  default RetractableAccumulator newAccumulator() {
    return new Count();
  }

  /** Whether the result needs the items in order of frequency. */
  default boolean ranks() {
    return false;
  }
}
