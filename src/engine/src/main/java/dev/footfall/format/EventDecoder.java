package dev.footfall.format;

import dev.footfall.FootfallException;
import dev.footfall.config.Settings;
import dev.footfall.event.BadRecord;
import dev.footfall.event.Decoded;
import dev.footfall.event.Event;
import dev.footfall.event.EventRow;
import dev.footfall.event.EventRows;
import dev.footfall.event.EventSettings;
import dev.footfall.event.Limits;
import dev.footfall.event.RawRecord;
import dev.footfall.event.Reason;
import dev.footfall.event.Rejection;
import dev.footfall.event.SentValue;
import dev.footfall.event.text.EventOptions;
import dev.footfall.schema.EventTable;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Decodes the records of one event table. It returns a rejection for a bad record, and throws only
 * if the format itself cannot work, as when its schema registry is down. An instance is for one
 * thread.
 */
public final class EventDecoder {
  private final RecordReader format;

  private final List<EventTable.Field> fields;
  private final EventRowBuilder rows;
  private final @Nullable String array;

  /** Opens the table's computed columns, whose functions are loaded from {@code userCode}. */
  public EventDecoder(EventTable table, Settings settings, ClassLoader userCode) {
    this.format = new RecordReader(table, settings.get(EventSettings.KEEP_UNDECLARED), userCode);
    this.fields = table.fields();
    this.array = EventOptions.eventArray(table);
    this.rows = new EventRowBuilder(table, userCode);
  }

  /** Decodes a record that arrived at the given epoch millisecond. */
  public Decoded decode(RawRecord record, long arrival) {
    byte[] value = record.value();
    if (record.fault() != null) {
      return Rejection.ofFault(record.fault());
    } else if (value == null) {
      return new Rejection(Reason.TOMBSTONE, "the record has no value");
    } else if (value.length > Limits.RECORD_BYTES) {
      return Limits.OVERSIZED;
    }
    try {
      if (array != null) {
        return decodeAll(format.events(record, value), arrival);
      }
      @Nullable Object[] cells = rows.blank();

      @Nullable SentValue[] sent = rows.blankSent();
      return complete(cells, sent, format.read(record, value, cells, sent), arrival);
    } catch (BadRecord e) {
      return e.rejection();
    } catch (FootfallException notOfThisRecord) {
      throw notOfThisRecord;
    } catch (RuntimeException e) {
      // An unexpected failure of a parser would otherwise restart the job on this record endlessly.
      return new Rejection(Reason.MALFORMED, e.toString());
    }
  }

  /** Rebuilds the row of an event that was decoded with this same table. */
  public Decoded decode(Event event) {
    @Nullable Object[] cells = rows.blank();
    for (int i = 0; i < fields.size(); i++) {
      cells[i] = event.values().get(fields.get(i).name());
    }
    try {
      return rows.complete(cells, rows.blankSent(), event.undeclared(), null, event.user());
    } catch (BadRecord e) {
      return e.rejection();
    }
  }

  /** One wrong event rejects the record, so that a resent record counts each of its events once. */
  private EventRows decodeAll(List<RecordFormat.Part> events, long arrival) {
    List<EventRow> decoded = new ArrayList<>(events.size());
    for (RecordFormat.Part event : events) {
      @Nullable Object[] cells = rows.blank();
      @Nullable SentValue[] sent = rows.blankSent();
      try {
        decoded.add(complete(cells, sent, event.read(cells, sent), arrival));
      } catch (BadRecord e) {
        throw e.in("event %s of %s".formatted(decoded.size() + 1, events.size()));
      }
    }
    return new EventRows(decoded);
  }

  private EventRow complete(
      @Nullable Object[] cells,
      @Nullable SentValue[] sent,
      @Nullable String undeclared,
      long arrival) {
    EventRow row = rows.complete(cells, sent, undeclared, null, null);
    if (row.time() - Limits.FUTURE_MILLIS > arrival) {
      throw new BadRecord(
          Reason.FUTURE_TIME,
          "event_time: %s is more than 5 minutes after the record's arrival at %s"
              .formatted(Instant.ofEpochMilli(row.time()), Instant.ofEpochMilli(arrival)));
    }
    return row;
  }
}
