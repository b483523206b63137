package dev.footfall.sql;

import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;

/**
 * An error that Flink found, reduced to the message of its innermost cause. The planner's exception
 * classes are hidden in its own class loader, so the position has to be parsed from the message.
 */
final class FlinkCompileException extends CompileException {
  static final String NO_CODE =
      "Flink accepts this SQL but cannot compile it; CAST the arguments to other types, or write it"
          + " another way";

  private static final int MAX_LENGTH = 2_000;
  private static final long serialVersionUID = 1L;
  private static final Pattern POSITION =
      Pattern.compile("(?:From|At) line (\\d+), column (\\d+)(?: to line \\d+, column \\d+)?:? ?");
  private static final Pattern TIME_MINUS_TIME =
      Pattern.compile("Cannot apply '-' to arguments of type '<(DATE|TIME)[^>]*> - <(DATE|TIME)");

  private FlinkCompileException(int line, int column, Throwable failure) {
    super(line, column, reason(failure));
    initCause(failure);
  }

  /** Converts an error in a statement whose line numbers match those of the file. */
  static FlinkCompileException ofStatement(Statement statement, Throwable failure) {
    Optional<MatchResult> position =
        messages(failure).stream().flatMap(text -> POSITION.matcher(text).results()).findFirst();
    int line = position.map(found -> Integer.parseInt(found.group(1))).orElse(0);
    boolean exact = statement.asWritten() && line >= statement.line();
    int column = exact ? Integer.parseInt(position.orElseThrow().group(2)) : 0;
    return new FlinkCompileException(Math.max(line, statement.line()), column, failure);
  }

  /** Converts an error in generated text, whose positions mean nothing to the user. */
  static FlinkCompileException at(int line, Throwable failure) {
    return new FlinkCompileException(line, 0, failure);
  }

  private static String reason(Throwable failure) {
    if (isInternal(ExceptionUtils.getRootCause(failure))) {
      return NO_CODE;
    }
    List<String> messages = messages(failure);
    String innermost = messages.isEmpty() ? failure.toString() : messages.get(messages.size() - 1);
    if (TIME_MINUS_TIME.matcher(innermost).find()) {
      return "one time cannot be subtracted from another; write TIMESTAMPDIFF(SECOND, earlier, later), or another unit such as DAY";
    }
    return StringUtils.abbreviate(POSITION.matcher(innermost).replaceAll("").strip(), MAX_LENGTH);
  }

  /** Whether the cause is a fault inside Flink, whose message speaks of Java and not of SQL. */
  private static boolean isInternal(Throwable cause) {
    return cause instanceof VirtualMachineError
        || cause instanceof AssertionError
        || cause instanceof NullPointerException
        || cause instanceof ClassCastException
        || cause instanceof IndexOutOfBoundsException
        || cause.getClass().getName().startsWith("scala.");
  }

  private static List<String> messages(Throwable failure) {
    return ExceptionUtils.getThrowableList(failure).stream()
        .map(Throwable::getMessage)
        .filter(Objects::nonNull)
        .toList();
  }
}
