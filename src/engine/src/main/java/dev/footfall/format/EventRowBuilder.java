package dev.footfall.format;

import dev.footfall.event.AnonymousUser;
import dev.footfall.event.BadRecord;
import dev.footfall.event.EventRow;
import dev.footfall.event.Limits;
import dev.footfall.event.Reason;
import dev.footfall.event.Rejection;
import dev.footfall.event.SentValue;
import dev.footfall.event.text.EventOptions;
import dev.footfall.event.text.Numbers;
import dev.footfall.schema.Column;
import dev.footfall.schema.ColumnReference;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.Expression;
import dev.footfall.schema.UserField;
import dev.footfall.value.ValueText;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Completes an event row after a format has read its physical columns. It evaluates the computed
 * columns, and validates the user, the event type, the event time and the event id.
 */
final class EventRowBuilder {
  /** Later times are refused before they can overflow a count of milliseconds. */
  private static final Instant LAST_TIME = Instant.parse("9999-12-31T23:59:59Z");

  private final EventTable table;
  private final List<Column> columns;
  private final List<Expression.Evaluator> computed;
  private final int width;
  private final int user;

  /** The field that the user column only renames, or else that column. Views treat them as one. */
  private final int userSource;

  private final int type;
  private final int time;
  private final int id;
  private final boolean acceptsAnonymous;

  /** The fields from which the user is derived. */
  private final Set<UserField> userFields;

  EventRowBuilder(EventTable table, ClassLoader userCode) {
    this.table = table;
    this.columns = table.columns();
    this.width = table.width();
    this.computed = table.computed().stream().map(column -> column.value().open(userCode)).toList();
    this.user = table.indexOf(EventTable.USER_ID);
    int fields = table.fields().size();
    this.userSource =
        user >= fields
                && table.computed().get(user - fields).value() instanceof ColumnReference field
            ? field.index()
            : user;
    this.type = table.indexOf(EventTable.EVENT_TYPE);
    this.time = table.indexOf(EventTable.EVENT_TIME);
    this.id = table.indexOf(EventTable.EVENT_ID);
    this.acceptsAnonymous = new EventOptions(table).acceptsAnonymous();
    this.userFields = UserField.of(table);
  }

  @Nullable Object[] blank() {
    return new Object[width];
  }

  @Nullable SentValue[] blankSent() {
    return new SentValue[table.fields().size()];
  }

  /**
   * Evaluates the computed columns and validates the row.
   *
   * @param failed collects the computed columns that throw. If it is null, such a column rejects
   *     the row instead.
   * @param storedUser the user under which the event is stored, or null for a new record. An event
   *     that was stored as anonymous keeps its stand-in, whatever the table's options are now.
   */
  EventRow complete(
      @Nullable Object[] cells,
      @Nullable SentValue[] sent,
      @Nullable String undeclared,
      @Nullable Map<String, Rejection> failed,
      @Nullable String storedUser) {
    long millis = eventTime(cells);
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
    String userId = key(cells, user);
    if (userId != null) {
      requireAllDigits(userId, user);
    } else if (storedUser == null ? !acceptsAnonymous : !AnonymousUser.is(storedUser)) {
      throw missingUser(cells);
    }
    String eventId = id < 0 ? null : key(cells, id);
    if (eventId != null) {
      requireAllDigits(eventId, id);
    }
    if (userId == null) {
      userId = storedUser == null ? AnonymousUser.of(eventId, millis) : storedUser;
    }
    return new EventRow(cells, sent, userId, required(cells, type), millis, eventId, undeclared);
  }

  /** Makes a blank user NULL, so that views do not take all anonymous events for one user's. */
  private static void clearBlank(@Nullable Object[] cells, int column) {
    if (cells[column] instanceof String text && text.isBlank()) {
      cells[column] = null;
    }
  }

  private BadRecord missingUser(@Nullable Object[] cells) {
    StringBuilder detail = new StringBuilder(missing(user).rejection().detail());
    for (int i = 0; i < table.fields().size(); i++) {
      EventTable.Field field = table.fields().get(i);
      if ("".equals(cells[i])
          && userFields.size() > 1
          && userFields.stream().anyMatch(it -> it.contains(field.source()))) {
        detail.append(
            "; %1$s is empty text, and not NULL unless it is written NULLIF(%1$s, '')"
                .formatted(field.name()));
      }
    }
    detail.append("; if such events are expected, set '" + EventOptions.ANONYMOUS + "' = 'true'");
    return new BadRecord(Reason.MISSING_VALUE, detail.toString());
  }

  private void requireAllDigits(String text, int index) {
    try {
      Numbers.requireAllDigits(text);
    } catch (BadRecord e) {
      throw e.in(columns.get(index).name());
    }
  }

  /**
   * Validates the event time and truncates it to milliseconds, so that expressions see the same
   * time as windows do.
   */
  private long eventTime(@Nullable Object[] cells) {
    if (!(cells[time] instanceof Instant instant)) {
      throw missing(time);
    } else if (instant.isBefore(Instant.EPOCH) || instant.isAfter(LAST_TIME)) {
      Reason reason = instant.isAfter(LAST_TIME) ? Reason.FUTURE_TIME : Reason.IMPLAUSIBLE_TIME;
      throw new BadRecord(reason, instant + " is not from 1970 to 9999").in(EventTable.EVENT_TIME);
    }
    cells[time] = instant.minusNanos(instant.getNano() % 1_000_000);
    return instant.toEpochMilli();
  }

  private String required(@Nullable Object[] cells, int index) {
    String text = key(cells, index);
    if (text == null) {
      throw missing(index);
    }
    return text;
  }

  private @Nullable String key(@Nullable Object[] cells, int index) {
    Object cell = cells[index];
    String text = cell == null ? "" : ValueText.format(cell);
    if (!Limits.fitsKey(text)) {
      throw new BadRecord(Reason.TOO_LARGE, "longer than " + Limits.KEY_BYTES + " bytes")
          .in(columns.get(index).name());
    }
    return text.isBlank() ? null : text;
  }

  private BadRecord missing(int index) {
    String name = columns.get(index).name();
    String source = index < table.fields().size() ? table.fields().get(index).source() : name;
    String from = source.equals(name) ? "" : " (from " + source + ")";
    return new BadRecord(Reason.MISSING_VALUE, name + from + " is missing or empty");
  }
}
