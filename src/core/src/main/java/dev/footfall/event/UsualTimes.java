package dev.footfall.event;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.temporal.Temporal;
import java.util.regex.Pattern;

/** The times that need no option: epoch seconds, epoch milliseconds and ISO 8601. */
final class UsualTimes implements TimeSpelling {
  private static final long LEAST_SECONDS = 100_000_000L;

  /** As seconds this is the year 5138, and as milliseconds 1973, so the two never meet. */
  private static final long LEAST_MILLIS = 100_000_000_000L;

  private static final long MOST_MILLIS = 999_999_999_999_999L;
  private static final Pattern DAY_OR_MONTH_FIRST =
      Pattern.compile("\\d{1,2}([-/.])\\d{1,2}\\1\\d{2,4}\\b");

  private final ZoneId zone;

  UsualTimes(ZoneId zone) {
    this.zone = zone;
  }

  @Override
  public Instant read(long number) {
    if (number < LEAST_SECONDS || number > MOST_MILLIS) {
      return epoch(BigDecimal.valueOf(number), Long.toString(number));
    }
    return number < LEAST_MILLIS ? Instant.ofEpochSecond(number) : Instant.ofEpochMilli(number);
  }

  @Override
  public Instant read(String text) {
    Temporal time = any(text);
    return time instanceof LocalDateTime local ? local.atZone(zone).toInstant() : (Instant) time;
  }

  /** The time on the zone's clocks; one written without an offset is taken as it stands. */
  LocalDateTime local(String text) {
    Temporal time = any(text);
    return time instanceof Instant at ? LocalDateTime.ofInstant(at, zone) : (LocalDateTime) time;
  }

  private Temporal any(String text) {
    if (Numbers.isShortInteger(text)) {
      return read(Long.parseLong(text));
    } else if (Numbers.isPlain(text)) {
      return epoch(Numbers.exact(text), text);
    }
    Temporal time = IsoTimes.parse(text);
    if (time == null) {
      throw BadRecord.wrongType(text, complaint(text));
    }
    return time;
  }

  private static Instant epoch(BigDecimal number, String text) {
    if (number.compareTo(BigDecimal.valueOf(LEAST_SECONDS)) < 0) {
      throw new BadRecord(
          Reason.IMPLAUSIBLE_TIME,
          "%s is too small for an epoch time; state any other spelling with '%s'"
              .formatted(Excerpt.quoted(text), EventOptions.TIME_FORMAT));
    }
    boolean seconds = number.compareTo(BigDecimal.valueOf(LEAST_MILLIS)) < 0;
    return (seconds ? EpochUnit.SECONDS : EpochUnit.MILLIS).instant(number, text);
  }

  private static String complaint(String text) {
    var date = DAY_OR_MONTH_FIRST.matcher(text);
    if (date.lookingAt()) {
      return ("may have the day or the month first; say which with '%1$s', as in"
              + " 'd%2$sM%2$syyyy H:mm' or 'M%2$sd%2$syyyy H:mm'")
          .formatted(EventOptions.TIME_FORMAT, date.group(1));
    }
    return "is neither an epoch time nor a valid ISO 8601 time; state any other spelling with '"
        + EventOptions.TIME_FORMAT
        + "'";
  }
}
