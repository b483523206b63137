package dev.footfall.event.text;

import dev.footfall.event.BadRecord;
import dev.footfall.event.Excerpt;
import dev.footfall.event.Reason;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;

/** Parses times that are written as a number of units since 1970, with an optional fraction. */
enum EpochUnit implements TimeFormat {
  SECONDS(0, "seconds"),
  MILLIS(3, "milliseconds"),
  MICROS(6, "microseconds"),
  NANOS(9, "nanoseconds");

  /** Twelve digits of seconds reach past the year 30,000. */
  private static final int MAX_SECOND_DIGITS = 12;

  /** Nine digits of seconds start in 1973. Any present time in a coarser unit has fewer. */
  private static final int MIN_SECOND_DIGITS = 9;

  private static final int NANO_DIGITS = 9;

  private final int digits;
  private final String words;

  EpochUnit(int digits, String words) {
    this.digits = digits;
    this.words = words;
  }

  static Optional<TimeFormat> named(String format) {
    return Arrays.stream(values())
        .filter(unit -> format.equalsIgnoreCase(unit.format()))
        .findFirst()
        .map(TimeFormat.class::cast);
  }

  @Override
  public ZoneId zone() {
    return ZoneOffset.UTC;
  }

  /**
   * Rejects a count that is too small for its unit, which is usually 0 for "unknown" or a time in a
   * coarser unit. Seconds have no coarser unit, so they may count from the start of a data set.
   */
  @Override
  public Instant parse(String text) {
    BigDecimal count = Numbers.exact(text);
    int leastDigits = this == SECONDS ? 1 : digits + MIN_SECOND_DIGITS;
    if (count.signum() <= 0 || Numbers.wholeDigits(count) < leastDigits) {
      throw new BadRecord(
          Reason.IMPLAUSIBLE_TIME,
          "%s is too small for a time in epoch %s%s"
              .formatted(Excerpt.quoted(text), words, likelyUnit(count)));
    }
    return instant(count, text);
  }

  /** Converts a count of at least 1. */
  Instant instant(BigDecimal count, String text) {
    if (Numbers.wholeDigits(count) - digits > MAX_SECOND_DIGITS) {
      throw BadRecord.wrongType(
          text, "is too large for a time in epoch " + words + likelyUnit(count));
    }
    BigDecimal seconds = count.movePointLeft(digits);
    long whole = seconds.longValue();
    BigDecimal fraction = seconds.subtract(BigDecimal.valueOf(whole));
    return Instant.ofEpochSecond(whole, fraction.movePointRight(NANO_DIGITS).longValue());
  }

  private String format() {
    return "epoch-" + name().toLowerCase(Locale.ROOT);
  }

  /** Returns a clause that names the unit in which the count is a likely time, if there is one. */
  private static String likelyUnit(BigDecimal count) {
    for (EpochUnit unit : values()) {
      long secondDigits = Numbers.wholeDigits(count) - unit.digits;
      if (count.signum() > 0
          && secondDigits >= MIN_SECOND_DIGITS
          && secondDigits <= MIN_SECOND_DIGITS + 1) {
        return "; it looks like %s, which '%s' = '%s' reads"
            .formatted(unit.words, EventOptions.TIME_FORMAT, unit.format());
      }
    }
    return "";
  }
}
