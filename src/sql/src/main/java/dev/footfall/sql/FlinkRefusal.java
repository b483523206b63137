package dev.footfall.sql;

import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.apache.commons.lang3.exception.ExceptionUtils;

/**
 * A mistake that Flink found, cut down to its innermost cause. The planner's exception classes are
 * hidden in its own class loader, so a position can be had only from the message.
 */
final class FlinkRefusal extends CompileException {
  private static final long serialVersionUID = 1L;
  private static final Pattern POSITION =
      Pattern.compile("(?:From|At) line (\\d+), column \\d+(?: to line \\d+, column \\d+)?:? ?");

  private FlinkRefusal(int line, RuntimeException failure) {
    super(line, reason(failure));
    initCause(failure);
  }

  /** For text that stands on the same lines as it does in the file. */
  static FlinkRefusal ofStatement(Statement statement, RuntimeException failure) {
    Optional<MatchResult> position =
        messages(failure).stream().flatMap(text -> POSITION.matcher(text).results()).findFirst();
    int line = position.map(found -> Integer.parseInt(found.group(1))).orElse(0);
    return new FlinkRefusal(Math.max(line, statement.line()), failure);
  }

  /** For generated text, whose positions mean nothing to the user. */
  static FlinkRefusal at(int line, RuntimeException failure) {
    return new FlinkRefusal(line, failure);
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
