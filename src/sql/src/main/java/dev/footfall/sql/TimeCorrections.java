package dev.footfall.sql;

import dev.footfall.scalar.CalendarField;
import dev.footfall.scalar.CalendarUnit;
import dev.footfall.scalar.LocalTimes;
import dev.footfall.value.ValueType;
import dev.footfall.value.ValueType.Kind;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Optional;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIntervalQualifier;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.commons.lang3.EnumUtils;

/**
 * Replaces the calendar arithmetic that Flink gets wrong in a time zone, at the start of a unit, or
 * before 1970. A fault that shows only before 1970 does not count as a correction: no event is that
 * old, and nearly every date function would otherwise lose its state.
 */
record TimeCorrections(Corrector corrector, ZoneId zone) {
  private static final Instant RECENT = Instant.parse("2000-01-01T00:00:00Z");

  Optional<SqlNode> rewrite(SqlCall call) {
    String name = Trees.name(call);
    return switch (name) {
      case "FLOOR", "CEIL" -> call.operandCount() == 2 ? round(call) : Optional.empty();
      case "EXTRACT" -> extract(unitName(call.operand(0)), call.operand(1));
      case "YEAR", "QUARTER", "MONTH", "WEEK", "HOUR", "MINUTE", "SECOND" ->
          extract(name, call.operand(0));
      case "DAYOFMONTH" -> extract("DAY", call.operand(0));
      case "DAYOFWEEK" -> extract("DOW", call.operand(0));
      case "DAYOFYEAR" -> extract("DOY", call.operand(0));
      case "TIMESTAMPDIFF" -> difference(call);
      case "TIMESTAMPADD" ->
          unit(call.operand(0))
              .filter(CalendarUnit::countsMonths)
              .flatMap(unit -> addMonths(call, 2));
      case "+", "-" -> call.operandCount() == 2 ? addInterval(call) : Optional.empty();
      case "TO_TIMESTAMP_LTZ" -> fromSeconds(call);
      case "CAST", "TRY_CAST" ->
          cast(call).or(() -> new TimeTextCorrections(corrector, zone).rewrite(call));
      default -> new TimeTextCorrections(corrector, zone).rewrite(call);
    };
  }

  private Optional<SqlNode> round(SqlCall call) {
    SqlNode time = call.operand(0);
    Optional<CalendarUnit> unit = unit(call.operand(1));
    if (unit.isEmpty() || !isDated(time)) {
      return Optional.empty();
    }
    ValueType type = corrector.types().of(time).orElseThrow();
    boolean up = Trees.name(call).equals("CEIL");
    int toDay = unit.get().compareTo(CalendarUnit.DAY);
    // Flink uses the instant's offset for the start of its day, and its CEIL misses boundaries.
    corrector.corrects(type.kind() == Kind.TIMESTAMP_LTZ && toDay >= 0 && changesOffset());
    corrector.corrects(up && (toDay > 0 || (toDay == 0 && type.kind() == Kind.DATE)));
    return Optional.of(
        corrector.call(up ? unit.get().ceil(zone) : unit.get().floor(zone), type, time));
  }

  private Optional<SqlNode> extract(String name, SqlNode time) {
    CalendarField field = EnumUtils.getEnum(CalendarField.class, name);
    if (field == null || !isDated(time)) {
      return Optional.empty();
    }
    corrector.corrects(
        field == CalendarField.EPOCH && corrector.types().is(time, Kind.TIMESTAMP_LTZ) && !isUtc());
    SqlNode call = corrector.call(field.extract(zone), ValueType.BIGINT, time);
    return Optional.of(corrector.ranges().note(call, Range.of(0, field.largest()).eitherSign()));
  }

  private Optional<SqlNode> difference(SqlCall call) {
    SqlNode from = call.operand(1);
    SqlNode to = call.operand(2);
    // Flink counts microseconds in whole milliseconds.
    boolean micros = unitName(call.operand(0)).equals("MICROSECOND");
    Optional<CalendarUnit> unit =
        micros ? Optional.of(CalendarUnit.MILLISECOND) : unit(call.operand(0));
    if (unit.isEmpty() || !isDated(from) || !isDated(to)) {
      return Optional.empty();
    }
    // Flink counts months in UTC, and rounds a negative number of them down.
    corrector.corrects(unit.get().countsMonths());
    long most = CalendarField.EPOCH.largest() * 2_000 / unit.get().millis();
    SqlNode units = corrector.call(unit.get().difference(zone), ValueType.INT, from, to);
    SqlNode counted = corrector.ranges().note(units, Range.of(-most, most).within(ValueType.INT));
    return micros
        ? new NumberCorrections(corrector).rewrite(timesThousand(counted))
        : Optional.of(counted);
  }

  private Optional<SqlNode> addInterval(SqlCall call) {
    return corrector.types().is(call, Kind.TIMESTAMP_LTZ)
            && corrector.types().isIntervalOfMonths(call.operand(1))
        ? addMonths(call, 0)
        : Optional.empty();
  }

  /** Flink adds months to an instant by the calendar of UTC, so it is given the local time. */
  private Optional<SqlNode> addMonths(SqlCall call, int time) {
    SqlNode instant = call.operand(time);
    if (isUtc() || !corrector.types().is(instant, Kind.TIMESTAMP_LTZ)) {
      return Optional.empty();
    }
    corrector.corrects(true);
    ValueType type = corrector.types().of(call).orElseThrow();
    ValueType local = ValueType.of(Kind.TIMESTAMP, type.precision(), 0);
    SqlNode moved =
        Trees.withOperand(call, time, corrector.call(LocalTimes.cast(local, zone), local, instant));
    return Optional.of(corrector.call(LocalTimes.toInstant(zone), type, moved, instant));
  }

  /** Flink drops the fraction of a DECIMAL number of seconds. */
  private Optional<SqlNode> fromSeconds(SqlCall call) {
    SqlNode seconds = call.operand(0);
    if (!corrector.ranges().of(call.operand(1)).equals(Range.of(0, 0))
        || corrector.types().of(seconds).filter(type -> type.scale() > 0).isEmpty()) {
      return Optional.empty();
    }
    corrector.corrects(true);
    SqlParserPos at = call.getParserPosition();
    return Optional.of(
        call.getOperator()
            .createCall(at, timesThousand(seconds), SqlLiteral.createExactNumeric("3", at)));
  }

  private static SqlCall timesThousand(SqlNode number) {
    SqlParserPos at = number.getParserPosition();
    return SqlStdOperatorTable.MULTIPLY.createCall(
        at, number, SqlLiteral.createExactNumeric("1000", at));
  }

  private Optional<SqlNode> cast(SqlCall cast) {
    Typing types = corrector.types();
    SqlNode time = cast.operand(0);
    return types.is(cast, Kind.DATE, Kind.TIME, Kind.TIMESTAMP) && types.is(time, Kind.TIMESTAMP)
        ? types.of(cast).map(type -> corrector.call(LocalTimes.cast(type, zone), type, time))
        : Optional.empty();
  }

  private boolean isDated(SqlNode time) {
    return corrector.types().is(time, Kind.DATE, Kind.TIMESTAMP, Kind.TIMESTAMP_LTZ);
  }

  private boolean changesOffset() {
    return zone.getRules().nextTransition(RECENT) != null;
  }

  private boolean isUtc() {
    return !changesOffset() && zone.getRules().getOffset(RECENT).equals(ZoneOffset.UTC);
  }

  private static Optional<CalendarUnit> unit(SqlNode node) {
    return Optional.ofNullable(EnumUtils.getEnum(CalendarUnit.class, unitName(node)));
  }

  private static String unitName(SqlNode node) {
    return node instanceof SqlIntervalQualifier unit
        ? unit.timeUnitRange.name()
        : Trees.symbol(node);
  }
}
