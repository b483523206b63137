package dev.footfall.scalar;

import java.text.ParsePosition;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.table.utils.ThreadLocalCache;

/**
 * Keeps texts that name no real time, such as 30 February, from Flink's parsers, which would move
 * them to another day. Each operation returns its first argument, or NULL in place of such a text.
 */
public final class RealDates {
  private static final Pattern SQL_TIME =
      Pattern.compile("\\s*(\\d{4})-(\\d\\d?)-(\\d\\d?)(?: (\\d\\d?):(\\d\\d?):(\\d\\d?))?");
  private static final ThreadLocalCache<String, DateTimeFormatter> FORMATTERS =
      ThreadLocalCache.of(DateTimeFormatter::ofPattern);

  private RealDates() {}

  /**
   * For CAST and TO_TIMESTAMP, which read a date with an optional time.
   *
   * @param lenient false to throw instead of giving NULL
   */
  public static Operation inSqlForm(boolean lenient) {
    return arguments -> {
      if (!isImpossible((String) arguments[0])) {
        return arguments[0];
      } else if (lenient) {
        return null;
      }
      throw new DateTimeException("there is no such time as '" + arguments[0] + "'");
    };
  }

  /**
   * For the functions that need the whole of {@link PatternDates#DEFAULT_PATTERN}. Flink would
   * write each text that they cannot read to its log, which cannot be erased.
   */
  public static Operation inDefaultPattern() {
    return arguments -> {
      String text = (String) arguments[0];
      return (isPlainlyReal(text) || PatternDates.isReadable(text)) ? text : null;
    };
  }

  /** For TO_TIMESTAMP, which reads the SQL form if its {@link DateTimeFormatter} pattern fails. */
  public static Operation inFormatterPattern() {
    return arguments -> {
      String text = (String) arguments[0];
      DateTimeFormatter formatter = FORMATTERS.get((String) arguments[1]);
      try {
        return movesDay(formatter, text) ? null : text;
      } catch (DateTimeParseException otherForm) {
        return isImpossible(text) ? null : text;
      }
    };
  }

  private static boolean movesDay(DateTimeFormatter formatter, String text) {
    TemporalAccessor read = formatter.parse(text);
    TemporalAccessor written = formatter.parseUnresolved(text, new ParsePosition(0));
    // 24:00 is rightly the next day.
    return written.isSupported(ChronoField.DAY_OF_MONTH)
        && written.getLong(ChronoField.DAY_OF_MONTH) != read.getLong(ChronoField.DAY_OF_MONTH)
        && !(written.isSupported(ChronoField.HOUR_OF_DAY)
            && written.getLong(ChronoField.HOUR_OF_DAY) == 24);
  }

  private static boolean isImpossible(String text) {
    if (isPlainlyReal(text)) {
      return false;
    }
    Matcher parts = SQL_TIME.matcher(text);
    if (!parts.lookingAt()) {
      return false;
    }
    int month = number(parts, 2);
    int day = number(parts, 3);
    int hour = number(parts, 4);
    int minute = number(parts, 5);
    int second = number(parts, 6);
    return month < 1
        || month > 12
        || day < 1
        || day > LocalDate.of(number(parts, 1), month, 1).lengthOfMonth()
        || minute > 59
        || second > 59
        || hour > (minute + second == 0 ? 24 : 23);
  }

  /** Recognizes most real times by their digits, which is far faster than the pattern. */
  private static boolean isPlainlyReal(String text) {
    return text.length() >= 19
        && text.charAt(4) == '-'
        && text.charAt(10) == ' '
        && isBetween(text, 5, 1, 12)
        && isBetween(text, 8, 1, 28)
        && isBetween(text, 11, 0, 23)
        && isBetween(text, 14, 0, 59)
        && isBetween(text, 17, 0, 59);
  }

  private static boolean isBetween(String text, int at, int least, int most) {
    int tens = Character.digit(text.charAt(at), 10);
    int ones = Character.digit(text.charAt(at + 1), 10);
    return tens >= 0 && ones >= 0 && tens * 10 + ones >= least && tens * 10 + ones <= most;
  }

  private static int number(Matcher parts, int group) {
    return parts.group(group) == null ? 0 : Integer.parseInt(parts.group(group));
  }
}
