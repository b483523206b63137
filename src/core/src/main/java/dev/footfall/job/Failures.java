package dev.footfall.job;

import dev.footfall.FootfallException;
import java.util.List;
import org.apache.flink.util.ExceptionUtils;

/** Finds what a user needs to know in a stack trace that Flink's REST API gives as text. */
public final class Failures {
  private static final String OURS = FootfallException.class.getName() + ": ";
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
      if (line.contains(OURS)) {
        return line.substring(line.lastIndexOf(OURS) + OURS.length());
      } else if (line.startsWith(CAUSED_BY)) {
        innermost = line.substring(CAUSED_BY.length());
      }
    }
    return innermost;
  }
}
