package dev.footfall.format;

import dev.footfall.event.AnonymousUser;
import dev.footfall.event.BadRecord;
import dev.footfall.event.Event;
import dev.footfall.event.EventRow;
import dev.footfall.event.RawRecord;
import dev.footfall.event.Reason;
import dev.footfall.event.Rejection;
import dev.footfall.event.SentValue;
import dev.footfall.event.text.EventOptions;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.UserField;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Builds an event's row, and validates its user, event type, event time and event id. */
final class EventRowBuilder implements RowBuilder {
  private final EventTable table;
  private final RowCells row;
  private final int user;
  private final int type;
  private final int time;
  private final int id;
  private final boolean acceptsAnonymous;

  /** The fields from which the user is derived. */
  private final Set<UserField> userFields;

  EventRowBuilder(EventTable table, RowCells row) {
    this.table = table;
    this.row = row;
    this.user = table.indexOf(EventTable.USER_ID);
    this.type = table.indexOf(EventTable.EVENT_TYPE);
    this.time = table.indexOf(EventTable.EVENT_TIME);
    this.id = table.indexOf(EventTable.EVENT_ID);
    this.acceptsAnonymous = new EventOptions(table).acceptsAnonymous();
    this.userFields = UserField.of(table);
  }

  @Override
  public EventRow read(RawRecord record, RecordFormat.Part part, long arrival) {
    @Nullable Object[] cells = row.blank();
    @Nullable SentValue[] sent = row.blankSent();
    EventRow event = complete(cells, sent, part.read(cells, sent), null, null);
    RowBuilder.refuseFuture(EventTable.EVENT_TIME, event.time(), arrival);
    return event;
  }

  @Override
  public EventRow restore(
      Event event,
      @Nullable Object[] cells,
      @Nullable String undeclared,
      @Nullable Map<String, Rejection> failed) {
    row.fillJoins(event, cells);
    return complete(cells, row.blankSent(), undeclared, failed, event.user());
  }

  /**
   * Takes the user under which the event is stored, or null for a new record. An event that was
   * stored as anonymous keeps its stand-in, whatever the table's options are now.
   */
  private EventRow complete(
      @Nullable Object[] cells,
      @Nullable SentValue[] sent,
      @Nullable String undeclared,
      @Nullable Map<String, Rejection> failed,
      @Nullable String storedUser) {
    long millis = row.time(cells, time);
    row.compute(cells, failed);
    String userId = row.id(cells, user);
    if (userId == null
        && (storedUser == null ? !acceptsAnonymous : !AnonymousUser.is(storedUser))) {
      throw missingUser(cells);
    }
    String eventId = row.id(cells, id);
    if (userId == null) {
      userId = storedUser == null ? AnonymousUser.of(eventId, millis) : storedUser;
    }
    String eventType = row.text(cells, type);
    if (eventType == null) {
      throw row.missing(type);
    }
    return new EventRow(cells, sent, userId, eventType, millis, eventId, undeclared);
  }

  private BadRecord missingUser(@Nullable Object[] cells) {
    StringBuilder detail = new StringBuilder(row.missing(user).rejection().detail());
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
}
