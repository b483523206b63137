package dev.footfall.init;

import java.util.List;
import java.util.stream.IntStream;

/** Bounds a sample in records and in characters, so that it is quick to take and fits in memory. */
final class Budget {
  private static final int RECORDS = 10_000;
  private static final int CHARACTERS = 4 << 20;

  /** Enough for a title, a header and a few rows, however wide they are. */
  private static final int LEAST_RECORDS = 5;

  private final int shares;
  private int records;
  private long characters;

  /** Creates the budget of one of so many equal parts of a sample. */
  Budget(int shares) {
    this.shares = shares;
  }

  /** Counts a record of this size, and returns whether there is room for another. */
  boolean spend(long size) {
    records++;
    characters += size;
    return !isSpent();
  }

  int records() {
    return records;
  }

  boolean isSpent() {
    return records >= RECORDS / shares
        || (records >= LEAST_RECORDS && characters >= CHARACTERS / shares);
  }

  /** Returns at most so many of the items, from the first to the last at even steps. */
  static <T> List<T> spread(List<T> items, int most) {
    return items.size() <= most
        ? items
        : IntStream.range(0, most)
            .mapToObj(i -> items.get((int) ((long) i * (items.size() - 1) / (most - 1))))
            .toList();
  }
}
