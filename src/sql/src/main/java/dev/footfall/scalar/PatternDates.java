package dev.footfall.scalar;

import java.text.ParsePosition;
import java.text.SimpleDateFormat;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Date;
import java.util.TimeZone;
import java.util.regex.Pattern;
import org.apache.flink.table.utils.ThreadLocalCache;
import org.jspecify.annotations.Nullable;

/**
 * The functions that read a text with a {@link SimpleDateFormat} pattern, which is their second
 * argument. They give NULL for a text that names no real time.
 */
public final class PatternDates {
  public static final String DEFAULT_PATTERN = "yyyy-MM-dd HH:mm:ss";

  /** Follows a letter of a pattern, and matches if that letter is not in quotes. */
  private static final String UNQUOTED = "(?=([^']*'[^']*')*[^']*$)";

  /** SimpleDateFormat would read a longer fraction as that many milliseconds. */
  private static final Pattern BEYOND_MILLIS = Pattern.compile("(?<=:\\d\\d[.,]\\d{3})\\d+");

  private static final String END_OF_DAY = "24:00:00";

  private static final TimeZone UTC = TimeZone.getTimeZone(ZoneOffset.UTC);
  private static final ThreadLocalCache<String, SimpleDateFormat> FORMATS =
      ThreadLocalCache.of(PatternDates::format);

  private PatternDates() {}

  public static Operation toDate() {
    return arguments -> {
      Instant time = parse(arguments, UTC, false);
      return time == null ? null : LocalDate.ofInstant(time, ZoneOffset.UTC);
    };
  }

  public static Operation unixTimestamp(ZoneId zone) {
    TimeZone local = TimeZone.getTimeZone(zone);
    return arguments -> {
      Instant time = parse(arguments, local, false);
      if (time == null && parse(arguments, UTC, false) != null) {
        // The clocks skipped this time, and it is read as if they had not yet changed.
        time = parse(arguments, local, true);
      }
      return time == null ? null : time.getEpochSecond();
    };
  }

  static boolean isReadable(String text) {
    return parse(new Object[] {text, DEFAULT_PATTERN}, UTC, false) != null;
  }

  private static @Nullable Instant parse(Object[] arguments, TimeZone zone, boolean lenient) {
    SimpleDateFormat format = FORMATS.get((String) arguments[1]);
    format.setTimeZone(zone);
    format.setLenient(lenient);
    String text = (String) arguments[0];
    if (((String) arguments[1]).indexOf('S') >= 0) {
      text = BEYOND_MILLIS.matcher(text).replaceFirst("");
    }
    Date time = format.parse(text, new ParsePosition(0));
    if (time == null
        && text.contains(END_OF_DAY)
        && format.parse(text.replace(END_OF_DAY, "23:00:00"), new ParsePosition(0)) != null) {
      format.setLenient(true);
      time = format.parse(text, new ParsePosition(0));
    }
    return time == null ? null : time.toInstant();
  }

  /** Flink reads 15 o'clock even if the pattern has hh and no AM or PM, so this does too. */
  private static SimpleDateFormat format(String pattern) {
    return new SimpleDateFormat(withHourOfDay(pattern));
  }

  /** Replaces hh with HH in a pattern that has no AM or PM. */
  public static String withHourOfDay(String pattern) {
    return has(pattern, "a") ? pattern : pattern.replaceAll("h" + UNQUOTED, "H");
  }

  /** Replaces YYYY with yyyy in a pattern that has no week. */
  public static String withCalendarYear(String pattern) {
    return has(pattern, "w") ? pattern : pattern.replaceAll("Y" + UNQUOTED, "y");
  }

  private static boolean has(String pattern, String letter) {
    return Pattern.compile(letter + UNQUOTED).matcher(pattern).find();
  }
}
