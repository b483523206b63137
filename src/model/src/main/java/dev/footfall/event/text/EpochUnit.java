package dev.footfall.event.text;

import dev.footfall.event.BadRecord;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.Optional;

/** Parses times that are written as a number of units since 1970, with an optional fraction. */
enum EpochUnit implements TimeFormat {
  SECONDS(0),
  MILLIS(3),
  MICROS(6),
  NANOS(9);

  /** Twelve digits of seconds reach past the year 30,000. */
  private static final int MAX_SECOND_DIGITS = 12;

  private static final int NANO_DIGITS = 9;

  private final int digits;

  EpochUnit(int digits) {
    this.digits = digits;
  }

  static Optional<TimeFormat> named(String format) {
    return Arrays.stream(values())
        .filter(unit -> format.equalsIgnoreCase("epoch-" + unit.name()))
        .findFirst()
        .map(TimeFormat.class::cast);
  }

  @Override
  public ZoneId zone() {
    return ZoneOffset.UTC;
  }

  @Override
  public Instant parse(String text) {
    return instant(Numbers.exact(text), text);
  }

  Instant instant(BigDecimal count, String text) {
    if (Numbers.wholeDigits(count) - digits > MAX_SECOND_DIGITS) {
      throw BadRecord.wrongType(
          text,
          "is too large for an epoch time; state its unit, as in '"
              + EventOptions.TIME_FORMAT
              + "' = 'epoch-micros'");
    } else if (Numbers.wholeDigits(count) < -NANO_DIGITS) {
      return Instant.EPOCH;
    }
    BigDecimal seconds = count.movePointLeft(digits);
    long whole = seconds.longValue();
    BigDecimal fraction = seconds.subtract(BigDecimal.valueOf(whole));
    return Instant.ofEpochSecond(whole, fraction.movePointRight(NANO_DIGITS).longValue());
  }
}
