package dev.footfall.cluster;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.util.ExceptionUtils;

/** Finds what a user needs to know in a stack trace that Flink's REST API gives as text. */
public final class Failures {
  /** All our exceptions are FootfallExceptions, but only their names survive as text. */
  private static final Pattern OURS = Pattern.compile(".*dev\\.footfall\\.[\\w.]*Exception: (.*)");

  private static final String CAUSED_BY = "Caused by: ";

  private Failures() {}

  public static String cause(Throwable failure) {
    return cause(ExceptionUtils.stringifyException(failure));
  }

  /** Our own message if there is one, and otherwise the innermost cause. */
  static String cause(String stackTrace) {
    List<String> lines = stackTrace.lines().toList();
    String innermost = lines.isEmpty() ? "no cause was given" : lines.get(0);
    for (String line : lines) {
      Matcher ours = OURS.matcher(line);
      if (ours.matches()) {
        return ours.group(1);
      } else if (line.startsWith(CAUSED_BY)) {
        innermost = line.substring(CAUSED_BY.length());
      }
    }
    return innermost;
  }
}
