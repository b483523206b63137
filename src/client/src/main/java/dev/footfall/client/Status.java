package dev.footfall.client;

/**
 * Says whether you can rely on a feature's value in a {@link ProfileRow}. If several statuses
 * apply, the value has the one that is declared first here.
 */
public enum Status {
  /**
   * The stored cell is damaged, and asking for its value throws an exception. Other features and
   * other keys are not affected.
   */
  UNREADABLE,
  /**
   * The feature is new or changed, and the job has not written it to this row yet. The value is
   * null.
   */
  FILLING,
  /**
   * The key has no row, and the feature has no default because it is computed from the key. The
   * value is null.
   */
  NOT_COMPUTED,
  /**
   * The feature's pipeline has stopped, or is behind by more than {@code
   * footfall.client.stale-after}. The value is the last one that was stored, or the default.
   */
  STALE,
  /**
   * Some events in the feature's window are missing, so the value or the default covers only the
   * other events. This can last for months, so {@link #STALE} takes precedence. {@link
   * ProfileRow#isComplete} reports it in either case.
   */
  INCOMPLETE,
  /**
   * The key has no row. The value is the default, which is the feature's value over no events: 0
   * for a count, and null for most other features. In a view with a HAVING, it is always null.
   */
  UNKNOWN,
  /** The feature's SQL expression is NULL for this key. */
  NULL,

  /** The value is up to date, complete and not null. */
  PRESENT
}
