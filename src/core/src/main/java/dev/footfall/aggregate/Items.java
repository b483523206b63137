package dev.footfall.aggregate;

/** The items of a {@link Tally} that are in its window. */
public interface Items {
  /** How many different items there are. */
  long distinct();
}
