package dev.footfall.sql;

import dev.footfall.time.Bound;
import dev.footfall.time.Durations;
import dev.footfall.time.Step;
import java.time.ZoneId;
import java.util.List;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlCharStringLiteral;
import org.apache.calcite.sql.SqlIntervalLiteral;
import org.apache.calcite.sql.SqlIntervalLiteral.IntervalValue;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.parser.SqlParserUtil;
import org.apache.commons.lang3.exception.ExceptionUtils;

/**
 * Parses the side of a time bound that refers to the clock, such as the {@code AGO('7d', '1h')} in
 * {@code event_time >= AGO('7d', '1h')}.
 */
final class TimeBounds {
  private TimeBounds() {}

  static Bound bound(SqlNode edge, boolean after, ZoneId zone) {
    try {
      return read(edge, after, zone);
    } catch (IllegalArgumentException wrong) {
      throw new CompileException(edge, String.valueOf(wrong.getMessage()));
    }
  }

  private static Bound read(SqlNode edge, boolean after, ZoneId zone) {
    List<SqlNode> operands = edge instanceof SqlCall call ? call.getOperandList() : List.of();
    return switch (Trees.name(edge) + "/" + operands.size()) {
      case "NOW/0", "CURRENT_TIMESTAMP/0" -> new Bound(0, Step.exact(), after);
      case "TODAY/0" -> new Bound(0, Step.of(Durations.DAY, zone), after);
      case "AGO/1" -> new Bound(length(operands.get(0)), Step.exact(), after);
      case "AGO/2" ->
          new Bound(length(operands.get(0)), Step.of(length(operands.get(1)), zone), after);
      case "-/2" -> earlier(read(operands.get(0), after, zone), interval(operands.get(1)));
      case "+/2" -> earlier(read(operands.get(0), after, zone), -interval(operands.get(1)));
      default ->
          throw new IllegalArgumentException(
              SqlText.readable(edge).replace("()", "")
                  + " cannot bound event_time; write AGO('24h'), AGO('7d', '1h'), TODAY()"
                  + " or NOW() - INTERVAL '24' HOUR");
    };
  }

  private static Bound earlier(Bound bound, long millis) {
    long length = bound.length() + millis;
    if (!bound.step().equals(Step.exact())) {
      throw new IllegalArgumentException(
          "an INTERVAL can be taken only from NOW(); write AGO('%s', '%s')"
              .formatted(
                  Durations.format(Math.abs(length)), Durations.format(bound.step().millis())));
    } else if (length > Durations.LONGEST) {
      throw new IllegalArgumentException(
          "the interval is longer than " + Durations.format(Durations.LONGEST));
    }
    return new Bound(length, Step.exact(), bound.after());
  }

  private static long length(SqlNode node) {
    if (node instanceof SqlCharStringLiteral text) {
      return Durations.parse(text.getValueAs(String.class));
    }
    throw new IllegalArgumentException(
        "AGO takes constant lengths in quotes, as in AGO('7d', '1h')");
  }

  private static long interval(SqlNode node) {
    if (!(node instanceof SqlIntervalLiteral literal)) {
      throw new IllegalArgumentException(
          "write the length as a constant, as in NOW() - INTERVAL '24' HOUR or AGO('24h')");
    }
    IntervalValue interval = literal.getValueAs(IntervalValue.class);
    if (interval.getIntervalQualifier().isYearMonth()) {
      throw new IllegalArgumentException(
          "give the length in days or smaller units, as in AGO('30d', '1d'): months and years vary");
    }
    try {
      return interval.getSign() * SqlParserUtil.intervalToMillis(interval);
    } catch (RuntimeException malformed) {
      Throwable cause = ExceptionUtils.getRootCause(malformed);
      throw new IllegalArgumentException(
          cause.getMessage() + "; write it as in INTERVAL '180' DAY(3) or AGO('180d')", malformed);
    }
  }
}
