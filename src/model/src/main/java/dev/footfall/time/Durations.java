package dev.footfall.time;

import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parses and formats durations as users write them: {@code 500ms}, {@code 30m}, {@code 7d}. */
public final class Durations {
  public static final long DAY = 86_400_000L;
  public static final long LONGEST = 36_500 * DAY;

  private static final Pattern LENGTH = Pattern.compile("(\\d{1,15}) ?(ms|s|m|h|d)");
  private static final List<String> UNITS = List.of("d", "h", "m", "s", "ms");
  private static final long[] UNIT_MILLIS = {DAY, 3_600_000, 60_000, 1_000, 1};

  private Durations() {}

  /** Returns the milliseconds, or throws IllegalArgumentException with a message for users. */
  public static long parse(String text) {
    // An upper-case M could mean months, so it is the one unit whose case matters.
    String plain = text.strip().endsWith("M") ? text : text.strip().toLowerCase(Locale.ROOT);
    Matcher length = LENGTH.matcher(plain);
    if (!length.matches()) {
      throw new IllegalArgumentException(
          "'" + text + "' is not a length; write a whole number and ms, s, m, h or d, as in '24h'");
    }
    long unit = UNIT_MILLIS[UNITS.indexOf(length.group(2))];
    long count = Long.parseLong(length.group(1));
    if (count > LONGEST / unit) {
      throw new IllegalArgumentException("'" + text + "' is longer than " + format(LONGEST));
    }
    return count * unit;
  }

  /** Formats the duration in the largest unit that divides it. */
  public static String format(long millis) {
    int unit = 0;
    while (millis % UNIT_MILLIS[unit] != 0) {
      unit++;
    }
    return millis / UNIT_MILLIS[unit] + UNITS.get(unit);
  }
}
