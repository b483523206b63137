package dev.footfall.sql;

import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.apache.commons.lang3.exception.ExceptionUtils;

/**
 * An error that Flink found, reduced to the message of its innermost cause. The planner's exception
 * classes are hidden in its own class loader, so the position has to be parsed from the message.
 */
final class FlinkCompileException extends CompileException {
  private static final long serialVersionUID = 1L;
  private static final Pattern POSITION =
      Pattern.compile("(?:From|At) line (\\d+), column \\d+(?: to line \\d+, column \\d+)?:? ?");

  private FlinkCompileException(int line, RuntimeException failure) {
    super(line, reason(failure));
    initCause(failure);
  }

  /** Converts an error in a statement whose line numbers match those of the file. */
  static FlinkCompileException ofStatement(Statement statement, RuntimeException failure) {
    Optional<MatchResult> position =
        messages(failure).stream().flatMap(text -> POSITION.matcher(text).results()).findFirst();
    int line = position.map(found -> Integer.parseInt(found.group(1))).orElse(0);
    return new FlinkCompileException(Math.max(line, statement.line()), failure);
  }

  /** Converts an error in generated text, whose positions mean nothing to the user. */
  static FlinkCompileException at(int line, RuntimeException failure) {
    return new FlinkCompileException(line, failure);
  }

  private static String reason(RuntimeException failure) {
    List<String> messages = messages(failure);
    String innermost = messages.isEmpty() ? failure.toString() : messages.get(messages.size() - 1);
    return POSITION.matcher(innermost).replaceAll("").strip();
  }

  private static List<String> messages(RuntimeException failure) {
    return ExceptionUtils.getThrowableList(failure).stream()
        .map(Throwable::getMessage)
        .filter(Objects::nonNull)
        .toList();
  }
}
