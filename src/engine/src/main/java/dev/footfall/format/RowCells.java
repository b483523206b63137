package dev.footfall.format;

import dev.footfall.event.BadRecord;
import dev.footfall.event.Event;
import dev.footfall.event.JoinedRow;
import dev.footfall.event.Limits;
import dev.footfall.event.Reason;
import dev.footfall.event.Rejection;
import dev.footfall.event.SentValue;
import dev.footfall.event.text.Numbers;
import dev.footfall.schema.Column;
import dev.footfall.schema.ColumnReference;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.Expression;
import dev.footfall.schema.Join;
import dev.footfall.value.ValueText;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Makes a table's rows, evaluates their computed columns, and reads the cells that identify. */
final class RowCells {
  /** Later times are refused before they can overflow a count of milliseconds. */
  private static final Instant LAST_TIME = Instant.parse("9999-12-31T23:59:59.999Z");

  private final EventTable table;
  private final List<Column> columns;
  private final List<Expression.Evaluator> computed;
  private final int width;
  private final int user;

  /** The field that the user column only renames, or else that column. Views treat them as one. */
  private final int userSource;

  RowCells(EventTable table, ClassLoader userCode) {
    this.table = table;
    columns = table.columns();
    width = table.width();
    computed = table.computed().stream().map(column -> column.value().open(userCode)).toList();
    user = table.indexOf(EventTable.USER_ID);
    int fields = table.fields().size();
    userSource =
        user >= fields
                && table.computed().get(user - fields).value() instanceof ColumnReference field
            ? field.index()
            : user;
  }

  @Nullable Object[] blank() {
    return new Object[width];
  }

  @Nullable SentValue[] blankSent() {
    return new SentValue[table.fields().size()];
  }

  /**
   * Evaluates the computed columns.
   *
   * @param failed collects the computed columns that throw. If it is null, such a column rejects
   *     the row instead.
   */
  void compute(@Nullable Object[] cells, @Nullable Map<String, Rejection> failed) {
    clearBlank(cells, userSource);
    for (int i = 0; i < computed.size(); i++) {
      int index = table.fields().size() + i;
      try {
        cells[index] = computed.get(i).evaluate(cells);
      } catch (RuntimeException | StackOverflowError e) {
        BadRecord thrown =
            new BadRecord(Reason.EXPRESSION, e.toString()).in(columns.get(index).name());
        if (failed == null) {
          throw thrown;
        }
        failed.put(columns.get(index).name(), thrown.rejection());
      }
    }
    clearBlank(cells, user);
  }

  /** Sets the cells of the joins whose results a stored event has. */
  void fillJoins(Event event, @Nullable Object[] cells) {
    for (Join join : table.joins()) {
      JoinedRow seen = event.joined().get(join.id());
      if (seen != null) {
        seen.fill(join, cells);
      }
    }
  }

  /**
   * Validates a time and truncates it to milliseconds, so that expressions see the same time as
   * windows do.
   */
  long time(@Nullable Object[] cells, int index) {
    if (!(cells[index] instanceof Instant instant)) {
      throw missing(index);
    } else if (instant.isBefore(Instant.EPOCH) || instant.isAfter(LAST_TIME)) {
      Reason reason = instant.isAfter(LAST_TIME) ? Reason.FUTURE_TIME : Reason.IMPLAUSIBLE_TIME;
      throw new BadRecord(reason, instant + " is not from 1970 to 9999")
          .in(columns.get(index).name());
    }
    cells[index] = instant.minusNanos(instant.getNano() % 1_000_000);
    return instant.toEpochMilli();
  }

  /** Returns a cell's text, or null if it is NULL or blank. */
  @Nullable String text(@Nullable Object[] cells, int index) {
    Object cell = cells[index];
    String text = cell == null ? "" : ValueText.format(cell);
    if (!Limits.fitsKey(text)) {
      throw new BadRecord(Reason.TOO_LARGE, "longer than " + Limits.KEY_BYTES + " bytes")
          .in(columns.get(index).name());
    }
    return text.isBlank() ? null : text;
  }

  /** Like {@link #text}, for a column that may be undeclared, and whose every digit matters. */
  @Nullable String id(@Nullable Object[] cells, int index) {
    String text = index < 0 ? null : text(cells, index);
    try {
      if (text != null) {
        Numbers.requireAllDigits(text);
      }
      return text;
    } catch (BadRecord e) {
      throw e.in(columns.get(index).name());
    }
  }

  BadRecord missing(int index) {
    String name = columns.get(index).name();
    String source = index < table.fields().size() ? table.fields().get(index).source() : name;
    String from = source.equals(name) ? "" : " (from " + source + ")";
    return new BadRecord(Reason.MISSING_VALUE, name + from + " is missing or empty");
  }

  /** Makes a blank user NULL, so that views do not take all anonymous events for one user's. */
  private static void clearBlank(@Nullable Object[] cells, int column) {
    if (column >= 0 && cells[column] instanceof String text && text.isBlank()) {
      cells[column] = null;
    }
  }
}
