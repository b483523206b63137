package dev.footfall.stats;

import dev.footfall.value.ValueType;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** What is measured of a feature's values, which depends on their type. */
public enum Scale {
  NUMBER,
  /** The number of an array's elements, or of a map's entries. */
  SIZE,
  /** The seconds from a date or a timestamp to the time of the sample. */
  AGE,
  /** The seconds since midnight. */
  TIME_OF_DAY,
  /** The text of a string or a boolean. */
  CATEGORY,
  /** Only whether a ROW is NULL. */
  PRESENCE;

  /** Bounds the memory of a sample. */
  private static final int LONGEST_TEXT = 200;

  static Scale of(ValueType type) {
    return switch (type.kind()) {
      case TINYINT, SMALLINT, INT, BIGINT, FLOAT, DOUBLE, DECIMAL -> NUMBER;
      case ARRAY, MAP -> SIZE;
      case DATE, TIMESTAMP, TIMESTAMP_LTZ -> AGE;
      case TIME -> TIME_OF_DAY;
      case BOOLEAN, STRING -> CATEGORY;
      case ROW -> PRESENCE;
    };
  }

  boolean givesNumbers() {
    return this != CATEGORY && this != PRESENCE;
  }

  /** Whether the values of a healthy feature move with the clock, and so say nothing of drift. */
  boolean followsClock() {
    return this == AGE || this == TIME_OF_DAY;
  }

  /** Returns a finite Number, a String, TRUE for a ROW, or null for NULL, NaN and infinity. */
  @Nullable Object measure(@Nullable Object value, ZonedDateTime now) {
    if (value == null) {
      return null;
    }
    return switch (this) {
      case NUMBER -> Double.isFinite(((Number) value).doubleValue()) ? value : null;
      case SIZE -> value instanceof Map<?, ?> map ? map.size() : ((List<?>) value).size();
      case AGE -> now.toEpochSecond() - epochSecond(value, now.getZone());
      case TIME_OF_DAY -> ((LocalTime) value).toSecondOfDay();
      case CATEGORY -> StringUtils.abbreviate(value.toString(), LONGEST_TEXT);
      case PRESENCE -> true;
    };
  }

  private static long epochSecond(Object time, ZoneId zone) {
    if (time instanceof LocalDate date) {
      return date.atStartOfDay(zone).toEpochSecond();
    }
    return time instanceof LocalDateTime local
        ? local.atZone(zone).toEpochSecond()
        : ((Instant) time).getEpochSecond();
  }
}
