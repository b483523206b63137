package dev.footfall.client;

/** What a feature's value in a {@link ProfileRow} is worth. The first that applies is given. */
public enum Status {
  /** The feature is new or changed, and rows are still getting it. The value is null. */
  FILLING,
  /**
   * Its pipeline has stopped or is behind. The value is the last that it stored, or the default.
   */
  STALE,
  /**
   * The key has no row. The value is that over no events: 0 for a count, and mostly null otherwise.
   */
  UNKNOWN,
  /** The query gives NULL for this key. */
  NULL,
  PRESENT
}
