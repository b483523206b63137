package dev.footfall.client;

/** What a feature's value in a {@link ProfileRow} is worth. The first that applies is given. */
public enum Status {
  /**
   * The stored cell is damaged. Asking for the value throws; other features and keys are not
   * affected.
   */
  UNREADABLE,
  /** The feature is new or changed, and rows are still getting it. The value is null. */
  FILLING,
  /**
   * The key has no row and the feature reads the key, so only the job could work it out. The value
   * is null.
   */
  NOT_COMPUTED,
  /**
   * Its pipeline has stopped or is behind. The value is the last that it stored, or the default.
   */
  STALE,
  /**
   * Some events of its window are missing, so the value, or the default, is that over the rest.
   * This can last for months, so it comes after {@link #STALE}, which it would otherwise hide.
   */
  INCOMPLETE,
  /**
   * The key has no row. The value is that over no events: 0 for a count, and mostly null otherwise.
   */
  UNKNOWN,
  /** The query gives NULL for this key. */
  NULL,
  PRESENT
}
