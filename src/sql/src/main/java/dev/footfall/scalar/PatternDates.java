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

  private static final Pattern UNQUOTED_H = Pattern.compile("h(?=([^']*'[^']*')*[^']*$)");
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
    Date time = format.parse((String) arguments[0], new ParsePosition(0));
    return time == null ? null : time.toInstant();
  }

  /** Flink reads 15 o'clock even if the pattern has hh and no AM or PM, so this does too. */
  private static SimpleDateFormat format(String pattern) {
    return new SimpleDateFormat(
        pattern.contains("a") ? pattern : UNQUOTED_H.matcher(pattern).replaceAll("H"));
  }
}
