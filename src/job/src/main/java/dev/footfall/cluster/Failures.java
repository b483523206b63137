package dev.footfall.cluster;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.util.ExceptionUtils;

/**
 * Extracts the message that a user needs from a stack trace, which Flink's REST API provides only
 * as text.
 */
public final class Failures {
  /**
   * Matches Footfall's exceptions by their package. A stack trace gives only a class's name, so it
   * cannot show whether the class extends {@code FootfallException}.
   */
  private static final Pattern OURS = Pattern.compile(".*dev\\.footfall\\.[\\w.]*Exception: (.*)");

  private static final String CAUSED_BY = "Caused by: ";

  private Failures() {}

  public static String cause(Throwable failure) {
    return cause(ExceptionUtils.stringifyException(failure));
  }

  /** Returns the message of the first Footfall exception, or else the innermost cause. */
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
