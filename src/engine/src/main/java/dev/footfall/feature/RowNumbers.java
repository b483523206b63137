package dev.footfall.feature;

import java.io.Serializable;

/**
 * The row numbers from {@code first} to {@code last}, both included. The newest row has the number
 * 1.
 */
public record RowNumbers(long first, long last) implements Serializable {
  public static final RowNumbers ALL = new RowNumbers(1, Long.MAX_VALUE);

  public RowNumbers within(RowNumbers other) {
    return new RowNumbers(Math.max(first, other.first), Math.min(last, other.last));
  }

  public boolean contains(long number) {
    return first <= number && number <= last;
  }

  /** Describes the range to people. Fingerprints hash this text too. */
  public String readable() {
    return first == last ? "row " + first : "rows " + first + " to " + last;
  }
}
