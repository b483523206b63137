package dev.footfall.event.text;

import java.time.ZoneId;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Suggests the values of {@code event-time.format} that would read a rejected time. */
public final class PatternSuggestion {
  private static final int LONGEST = 80;

  /** Stands for the day and the month of a date in digits, whose order is not known. */
  private static final String FIRST = "\uE000";

  private static final String SECOND = "\uE001";

  private static final Pattern PART =
      Pattern.compile(
          String.join(
              "|",
              "(?<date>\\d{1,2}(?<mark>[-/.])\\d{1,2}\\k<mark>(?<year>\\d{4}|\\d{2}))",
              "(?<iso>\\d{4}[-/.]\\d{1,2}[-/.]\\d{1,2})",
              "(?<time>\\d{1,2}:\\d\\d(?<seconds>:\\d\\d)?(?<fraction>[.,:]\\d{1,9})?(?<half> ?[AaPp][Mm])?)"
                  + "(?<offset> ?(Z|[-+]\\d\\d:?\\d\\d)\\b)?",
              "(?<number>\\d+)",
              "(?<word>[A-Za-z]+)",
              "'"));

  private static final Pattern WEEKDAY = Pattern.compile("(?i)(mon|tue|wed|thu|fri|sat|sun).*");
  private static final Pattern MONTH =
      Pattern.compile("(?i)(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec).*");

  private PatternSuggestion() {}

  /**
   * Returns the patterns that read the text: two if the day or the month may come first, and none
   * if the text is not recognized.
   */
  public static List<String> of(String text, ZoneId zone) {
    if (text.length() > LONGEST) {
      return List.of();
    }
    Matcher parts = PART.matcher(text);
    // Of two short numbers around a month's name, as in 25-Dec-24, the second is the year.
    String pattern = parts.replaceAll(part -> symbols(parts)).replaceFirst("(d.M{3,4}.)d", "$1yy");
    return Stream.of(
            pattern.replace(FIRST, "d").replace(SECOND, "M"),
            pattern.replace(FIRST, "M").replace(SECOND, "d"))
        .distinct()
        .filter(candidate -> reads(candidate, text, zone))
        .toList();
  }

  private static String symbols(Matcher groups) {
    String text = groups.group();
    if (groups.group("date") != null) {
      return String.join(
          groups.group("mark"), FIRST, SECOND, "y".repeat(groups.group("year").length()));
    } else if (groups.group("iso") != null) {
      return text.replaceFirst("\\d+(.)\\d+(.)\\d+", "yyyy$1M$2d");
    } else if (groups.group("time") != null) {
      return time(groups);
    } else if (groups.group("number") != null) {
      return text.length() > 2 ? "yyyy" : "d";
    }
    return groups.group("word") == null ? "''" : word(text);
  }

  private static String time(Matcher groups) {
    String fraction = groups.group("fraction");
    String half = groups.group("half");
    String offset = groups.group("offset");
    return (half == null ? "H:mm" : "h:mm")
        + (groups.group("seconds") == null ? "" : ":ss")
        + (fraction == null ? "" : fraction.replaceAll("\\d", "S"))
        + (half == null ? "" : half.replaceFirst("\\w+", "a"))
        + (offset == null ? "" : offset.replaceFirst("\\S+", offset.contains(":") ? "XXX" : "XX"));
  }

  private static String word(String text) {
    int letters = text.length() == 3 ? 3 : 4;
    if (WEEKDAY.matcher(text).matches()) {
      return "E".repeat(letters);
    } else if (MONTH.matcher(text).matches()) {
      return "M".repeat(letters);
    }
    return text.matches("[A-Z]{3,5}") ? "zzz" : "'" + text + "'";
  }

  private static boolean reads(String pattern, String text, ZoneId zone) {
    try {
      return new PatternTimes(pattern, zone).fits(text);
    } catch (IllegalArgumentException notAPattern) {
      return false;
    }
  }
}
