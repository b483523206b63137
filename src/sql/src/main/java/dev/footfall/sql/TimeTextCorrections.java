package dev.footfall.sql;

import dev.footfall.scalar.CalendarField;
import dev.footfall.scalar.Operation;
import dev.footfall.scalar.PatternDates;
import dev.footfall.scalar.RealDates;
import dev.footfall.value.ValueType;
import dev.footfall.value.ValueType.Kind;
import java.time.ZoneId;
import java.util.Optional;
import java.util.Set;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlCharStringLiteral;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;

/** Keeps the functions that parse a time from making one up for a text that names none. */
record TimeTextCorrections(Corrector corrector, ZoneId zone) {
  private static final Set<String> FORMATTERS = Set.of("CAST", "DATE_FORMAT");
  private static final Range EPOCH_SECONDS =
      Range.of(0, CalendarField.EPOCH.largest()).eitherSign();

  Optional<SqlNode> rewrite(SqlCall call) {
    String name = Trees.name(call);
    return switch (name) {
      case "CAST", "TRY_CAST" ->
          corrector.types().is(call, Kind.TIMESTAMP, Kind.TIMESTAMP_LTZ)
              ? guard(call, RealDates.inSqlForm(name.equals("TRY_CAST")))
              : Optional.empty();
      case "DATE_FORMAT", "CONVERT_TZ" -> guard(call, RealDates.inDefaultPattern());
      case "TO_TIMESTAMP" ->
          call.operandCount() == 1 ? guard(call, RealDates.inSqlForm(true)) : toTimestamp(call);
      case "TO_DATE" ->
          call.operandCount() == 1
              ? Optional.empty()
              : Optional.of(parse(call, PatternDates.toDate()));
      case "UNIX_TIMESTAMP" ->
          Optional.of(
              corrector
                  .ranges()
                  .note(parse(call, PatternDates.unixTimestamp(zone)), EPOCH_SECONDS));
      default -> Optional.empty();
    };
  }

  /** Flink takes the year as 1970 under YYYY, and the hour as 0 under hh with no AM or PM. */
  private Optional<SqlNode> toTimestamp(SqlCall call) {
    SqlNode pattern = call.operand(1);
    if (pattern instanceof SqlCharStringLiteral literal) {
      String written = literal.getValueAs(String.class);
      String meant = PatternDates.withCalendarYear(PatternDates.withHourOfDay(written));
      corrector.corrects(!meant.equals(written));
      pattern = SqlLiteral.createCharString(meant, call.getParserPosition());
    }
    return guard(Trees.withOperand(call, 1, pattern), RealDates.inFormatterPattern(), pattern);
  }

  /** For text that it cannot read, Flink gives the least BIGINT, or a date made from that. */
  private SqlNode parse(SqlCall call, Operation parser) {
    SqlNode pattern =
        call.operandCount() == 2
            ? call.operand(1)
            : SqlLiteral.createCharString(PatternDates.DEFAULT_PATTERN, call.getParserPosition());
    SqlNode text = call.operand(0);
    // A time that the definitions have just formatted can always be read.
    corrector.corrects(
        !(FORMATTERS.contains(Trees.name(text))
            && corrector
                .types()
                .is(((SqlCall) text).operand(0), Kind.TIMESTAMP, Kind.TIMESTAMP_LTZ)));
    return corrector.call(parser, corrector.types().of(call).orElseThrow(), true, text, pattern);
  }

  private Optional<SqlNode> guard(SqlCall call, Operation check, SqlNode... pattern) {
    SqlNode text = call.operand(0);
    if (!corrector.types().is(text, Kind.STRING)) {
      return Optional.empty();
    }
    SqlNode real =
        pattern.length == 0
            ? corrector.call(check, ValueType.STRING, true, text)
            : corrector.call(check, ValueType.STRING, true, text, pattern[0]);
    return Optional.of(Trees.withOperand(call, 0, real));
  }
}
