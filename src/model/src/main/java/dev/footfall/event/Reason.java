package dev.footfall.event;

import java.util.Locale;

/** Why a record is rejected. The codes appear in reports, metrics and dead letters. */
public enum Reason {
  /** A Kafka record with no value. */
  TOMBSTONE,
  /** Not UTF-8, not one JSON object, or not one CSV row. */
  MALFORMED,
  TOO_FEW_CELLS,
  /** No user, event type or event time. */
  MISSING_VALUE,
  /** A value that its column's type cannot hold. */
  WRONG_TYPE,
  /** A number too small to be an epoch time, or an event from before 1970. */
  IMPLAUSIBLE_TIME,
  /** An event time too long after the record's arrival. */
  FUTURE_TIME,
  /** Past one of the {@link Limits}. */
  TOO_LARGE,
  /** A computed column, a filter or an aggregate's argument threw. */
  EXPRESSION;

  public String code() {
    return name().toLowerCase(Locale.ROOT);
  }
}
