package dev.footfall.event.text;

import dev.footfall.event.BadRecord;
import dev.footfall.event.Excerpt;
import dev.footfall.event.Reason;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.temporal.Temporal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Parses the time formats that need no option: epoch seconds, epoch milliseconds and ISO 8601. */
public final class DefaultTimes implements TimeFormat {
  private static final long MIN_SECONDS = 100_000_000L;

  /**
   * Smaller numbers are seconds, and others are milliseconds. This boundary is the year 5138 as
   * seconds and 1973 as milliseconds, so no realistic time is misread.
   */
  private static final long MIN_MILLIS = 100_000_000_000L;

  private static final long MAX_MILLIS = 999_999_999_999_999L;
  private static final long FIRST_MINUTE = 1970_01_01_00_00L;
  private static final long LAST_MINUTE = 2099_12_31_23_59L;
  private final ZoneId zone;

  public DefaultTimes(ZoneId zone) {
    this.zone = zone;
  }

  @Override
  public Instant read(long number) {
    if (number < MIN_SECONDS || number > MAX_MILLIS) {
      return epoch(BigDecimal.valueOf(number), Long.toString(number));
    }
    refuseCalendarDigits(number);
    return number < MIN_MILLIS ? Instant.ofEpochSecond(number) : Instant.ofEpochMilli(number);
  }

  @Override
  public ZoneId zone() {
    return zone;
  }

  @Override
  public Temporal parse(String text) {
    if (Numbers.isShortInteger(text)) {
      return read(Long.parseLong(text));
    } else if (Numbers.isPlain(text)) {
      return epoch(Numbers.exact(text), text);
    }
    Temporal time = withAbbreviation(text);
    time = time == null ? IsoTimes.parse(text) : time;
    if (time == null) {
      throw BadRecord.wrongType(text, problem(text));
    }
    return time;
  }

  /** Reads a time such as {@code 2024-03-03 18:00:00 CST}, or returns null for any other text. */
  private @Nullable Instant withAbbreviation(String text) {
    int start = text.length();
    while (start > 0 && Character.isLetter(text.charAt(start - 1))) {
      start--;
    }
    // The per-event path leaves here.
    if (text.length() - start < "UTC".length() || text.endsWith("UTC")) {
      return null;
    }
    String word = text.substring(start);
    return ZoneAbbreviations.find(word).isPresent()
            && IsoTimes.parse(text.substring(0, start).strip()) instanceof LocalDateTime local
        ? ZoneAbbreviations.resolve(local, word, zone, text)
        : null;
  }

  private static Instant epoch(BigDecimal number, String text) {
    if (number.compareTo(BigDecimal.valueOf(MIN_SECONDS)) < 0) {
      throw new BadRecord(
          Reason.IMPLAUSIBLE_TIME,
          "%s is too small for an epoch time; state any other spelling with '%s'"
              .formatted(Excerpt.quoted(text), EventOptions.TIME_FORMAT));
    }
    if (number.compareTo(BigDecimal.valueOf(MAX_MILLIS)) < 0) {
      refuseCalendarDigits(number.longValue());
    }
    boolean seconds = number.compareTo(BigDecimal.valueOf(MIN_MILLIS)) < 0;
    return (seconds ? EpochUnit.SECONDS : EpochUnit.MILLIS).instant(number, text);
  }

  /**
   * Rejects a number that is also a valid yyyyMMddHHmm or yyyyMMddHHmmss. As milliseconds, those
   * would silently become times around 1976 and after 2590.
   */
  private static void refuseCalendarDigits(long number) {
    boolean withSeconds = number > LAST_MINUTE;
    long minute = withSeconds ? number / 100 : number;
    if (minute < FIRST_MINUTE || minute > LAST_MINUTE) {
      return;
    }
    String digits = Long.toString(number);
    if (IsoTimes.parse(digits.substring(0, 8) + "T" + digits.substring(8)) != null) {
      throw BadRecord.wrongType(
          digits,
          "may be a date and a time, or epoch milliseconds; set '%s' to '%s' or to 'epoch-millis'"
              .formatted(
                  EventOptions.TIME_FORMAT, withSeconds ? "yyyyMMddHHmmss" : "yyyyMMddHHmm"));
    }
  }

  private String problem(String text) {
    List<String> patterns =
        PatternSuggestion.of(text, zone).stream()
            .map(pattern -> "'" + pattern.replace("'", "''") + "'")
            .toList();
    if (patterns.size() > 1) {
      return "may have the day or the month first; say which with '%s', as in %s"
          .formatted(EventOptions.TIME_FORMAT, String.join(" or ", patterns));
    }
    return "is neither an epoch time nor a valid ISO 8601 time; state any other spelling with '%s'%s"
        .formatted(
            EventOptions.TIME_FORMAT, patterns.isEmpty() ? "" : ", as in " + patterns.get(0));
  }
}
