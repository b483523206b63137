package dev.footfall.event.text;

import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.Temporal;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Parses ISO 8601 times and similar ones that start with the year. The most common layout is parsed
 * by character position, because this is the per-event path. All others go to a formatter.
 */
final class IsoTimes {
  private static final String USUAL = "0000-00-00T00:00:00";
  private static final String OFFSET = "00:00";
  private static final int DATE_LENGTH = 10;
  private static final int LONGEST = 80;
  private static final DateTimeFormatter OTHERS =
      new DateTimeFormatterBuilder()
          .parseCaseInsensitive()
          .appendPattern("[uuuu-M-d][uuuu/M/d][uuuu.M.d][uuuuMMdd]['T'][ ][H:mm[:ss]][HHmm[ss]]")
          .optionalStart()
          .appendFraction(ChronoField.NANO_OF_SECOND, 1, 9, true)
          .optionalEnd()
          .optionalStart()
          .appendLiteral(',')
          .appendFraction(ChronoField.NANO_OF_SECOND, 1, 9, false)
          .optionalEnd()
          .appendPattern("[ ][XXX][XX][X][ ]['['VV']'][VV]")
          .toFormatter(Locale.ROOT)
          .withResolverStyle(ResolverStyle.STRICT);

  private IsoTimes() {}

  /**
   * Returns an Instant if the text has an offset, else a LocalDateTime. Returns null for invalid
   * text.
   */
  static @Nullable Temporal parse(String text) {
    if (text.length() > LONGEST || text.isEmpty() || !isDigit(text.charAt(0))) {
      return null;
    }
    try {
      Temporal usual = usual(text);
      return usual != null ? usual : PatternTimes.resolve(OTHERS.parse(text));
    } catch (DateTimeException e) {
      return null;
    }
  }

  private static @Nullable Temporal usual(String text) {
    if (!follows(text, 0, USUAL)) {
      return null;
    }
    int at = USUAL.length();
    int nanos = 0;
    if (at + 1 < text.length() && text.charAt(at) == '.' && isDigit(text.charAt(at + 1))) {
      at++;
      for (int unit = 100_000_000; at < text.length() && isDigit(text.charAt(at)); unit /= 10) {
        nanos += unit * (text.charAt(at++) - '0');
      }
    }
    int year = pair(text, 0) * 100 + pair(text, 2);
    LocalDateTime local =
        LocalDateTime.of(
            year,
            pair(text, 5),
            pair(text, 8),
            pair(text, 11),
            pair(text, 14),
            pair(text, 17),
            nanos);
    if (at == text.length()) {
      return local;
    }
    ZoneOffset offset = offset(text, at);
    return offset == null ? null : local.toInstant(offset);
  }

  private static @Nullable ZoneOffset offset(String text, int at) {
    int left = text.length() - at;
    char first = text.charAt(at);
    if ((left == 1 && first == 'Z') || (left == 4 && text.endsWith(" UTC"))) {
      return ZoneOffset.UTC;
    } else if (left == 6 && (first == '+' || first == '-') && follows(text, at + 1, OFFSET)) {
      int sign = first == '+' ? 1 : -1;
      return ZoneOffset.ofHoursMinutes(sign * pair(text, at + 1), sign * pair(text, at + 4));
    }
    return null;
  }

  /**
   * Whether the text matches the layout, in which 0 matches any digit and T also matches a space.
   */
  private static boolean follows(String text, int from, String layout) {
    if (text.length() < from + layout.length()) {
      return false;
    }
    for (int i = 0; i < layout.length(); i++) {
      char wanted = layout.charAt(i);
      char found = text.charAt(from + i);
      boolean fits =
          wanted == '0' ? isDigit(found) : (found == wanted || (i == DATE_LENGTH && found == ' '));
      if (!fits) {
        return false;
      }
    }
    return true;
  }

  private static int pair(String text, int at) {
    return (text.charAt(at) - '0') * 10 + text.charAt(at + 1) - '0';
  }

  private static boolean isDigit(char c) {
    return c >= '0' && c <= '9';
  }
}
