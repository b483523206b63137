package dev.footfall.event.text;

import dev.footfall.event.BadRecord;
import dev.footfall.value.ValueType;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.temporal.ChronoUnit;
import java.time.temporal.Temporal;

/**
 * Reads the numbers as which Debezium sends dates and times, when no schema gives their unit. They
 * count from 1970 on the database's wall clock, so they have no zone.
 */
final class DebeziumTimes {
  private static final long MILLIS_IN_DAY = 86_400_000L;
  private static final long LAST_DAY = LocalDate.of(9999, 12, 31).toEpochDay();
  private static final long END_MILLIS = (LAST_DAY + 1) * MILLIS_IN_DAY;

  /** As milliseconds, this is the year 2286. As microseconds, it is April 1970. */
  private static final long USUAL_MILLIS = 10_000_000_000_000L;

  /** Debezium never sends seconds, so 1973 to 2286 in seconds is an integer column's instant. */
  private static final long MIN_SECONDS = 100_000_000L;

  private static final long MAX_SECONDS = 10_000_000_000L;
  private static final int MILLI_DIGITS = 3;

  private DebeziumTimes() {}

  /** Returns a LocalDateTime, or an Instant for epoch seconds. */
  static Temporal timestamp(long count, ValueType type) {
    long size = Math.abs(count);
    LocalDateTime start = LocalDate.EPOCH.atStartOfDay();
    if (type.kind() == ValueType.Kind.DATE && size <= LAST_DAY) {
      return start.plusDays(count);
    } else if (count >= MIN_SECONDS && count < MAX_SECONDS) {
      return Instant.ofEpochSecond(count);
    }
    // Databases often use the last day of 9999 for "never".
    boolean millis =
        size < (type.precision() <= MILLI_DIGITS ? END_MILLIS : USUAL_MILLIS)
            || Math.floorDiv(count, MILLIS_IN_DAY) == LAST_DAY;
    return start.plus(
        count,
        millis
            ? ChronoUnit.MILLIS
            : size < END_MILLIS * 1_000 ? ChronoUnit.MICROS : ChronoUnit.NANOS);
  }

  static LocalTime timeOfDay(long count) {
    if (count < 0 || count >= MILLIS_IN_DAY * 1_000_000) {
      throw BadRecord.wrongType(Long.toString(count), "is not a time of day");
    } else if (count > 0 && count < MILLIS_IN_DAY) {
      throw BadRecord.wrongType(
          Long.toString(count),
          "may be milliseconds or microseconds since midnight; send the schema, set the connector's time.precision.mode to isostring, or declare the column BIGINT");
    }
    return LocalTime.ofNanoOfDay(count < MILLIS_IN_DAY * 1_000 ? count * 1_000 : count);
  }

  /** Removes the Z that Debezium writes after a date or a time of day. */
  static String withoutZone(String text) {
    return text.endsWith("Z") && text.indexOf('T') < 0
        ? text.substring(0, text.length() - 1)
        : text;
  }
}
