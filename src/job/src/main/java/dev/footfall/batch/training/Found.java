package dev.footfall.batch.training;

/** What a lookup has found of its key. An answer holds the ordinal in one byte. */
public enum Found {
  /** The key is NULL, so the answer has no values. */
  NULL_KEY,

  /** The key has no earlier event or row, and none is known from any other time. */
  NOTHING,

  /** The key has events or versions, but no earlier event and no row at the time. */
  AT_OTHER_TIMES,

  /** A view's key has an earlier event, or a keyed table's key has a row. */
  ROW;

  private static final Found[] ALL = values();

  static Found of(int ordinal) {
    return ALL[ordinal];
  }
}
