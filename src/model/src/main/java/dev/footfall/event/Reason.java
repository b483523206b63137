package dev.footfall.event;

import java.util.Locale;

/** Why a record is rejected. The codes appear in reports, metrics and dead letters. */
public enum Reason {
  /** A Kafka record with no value. */
  TOMBSTONE,
  /** A record that is not UTF-8, or is not exactly one JSON object or CSV row. */
  MALFORMED,
  TOO_FEW_CELLS,
  /** A record with no user, event type or event time. */
  MISSING_VALUE,
  /** A value that its column's type cannot hold. */
  WRONG_TYPE,
  /** A number too small to be an epoch time, or an event from before 1970. */
  IMPLAUSIBLE_TIME,
  /** An event time that is too far ahead of the record's arrival. */
  FUTURE_TIME,
  /** A record or value that exceeds one of the {@link Limits}. */
  TOO_LARGE,
  /** A computed column, a filter or an aggregate's argument threw. */
  EXPRESSION;

  public String code() {
    return name().toLowerCase(Locale.ROOT);
  }
}
