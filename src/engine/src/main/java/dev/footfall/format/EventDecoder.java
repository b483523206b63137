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
import dev.footfall.event.text.EventOptions;
import dev.footfall.schema.EventTable;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Decodes the records of one table. It returns a rejection for a bad record, and throws only if the
 * format itself cannot work, as when its schema registry is down. An instance is for one thread.
 */
public final class EventDecoder {
  private final RecordReader format;
  private final EventTable table;
  private final RowCells cells;
  private final RowBuilder rows;
  private final boolean hasArray;

  /** Opens the table's computed columns, whose functions are loaded from {@code userCode}. */
  public EventDecoder(EventTable table, Settings settings, ClassLoader userCode) {
    this.format = new RecordReader(table, settings.get(EventSettings.KEEP_UNDECLARED), userCode);
    this.table = table;
    this.hasArray = EventOptions.eventArray(table) != null;
    this.cells = new RowCells(table, userCode);
    this.rows = RowBuilder.of(table, cells);
  }

  /** Decodes a record that arrived at the given epoch millisecond. */
  public Decoded decode(RawRecord record, long arrival) {
    return decode(record, arrival, false);
  }

  /**
   * Like {@link #decode(RawRecord, long)}. {@code afterHole} says that compaction may have removed
   * the records just before this one.
   */
  public Decoded decode(RawRecord record, long arrival, boolean afterHole) {
    byte[] value = record.value();
    if (record.fault() != null) {
      return Rejection.ofFault(record.fault());
    } else if (value != null && value.length > Limits.RECORD_BYTES) {
      return Limits.OVERSIZED;
    }
    try {
      return value == null
          ? tombstone(record, arrival, afterHole)
          : decodeAll(record, format.events(record, value), arrival);
    } catch (BadRecord e) {
      return e.rejection();
    } catch (FootfallException notOfThisRecord) {
      throw notOfThisRecord;
    } catch (RuntimeException e) {
      // An unexpected failure of a parser would otherwise restart the job on this record endlessly.
      return new Rejection(Reason.MALFORMED, e.toString());
    }
  }

  /**
   * Rebuilds the row of an event that was decoded with this same table, with what it has joined.
   */
  public Decoded decode(Event event) {
    @Nullable Object[] row = cells.blank();
    for (int i = 0; i < table.fields().size(); i++) {
      row[i] = event.values().get(table.fields().get(i).name());
    }
    try {
      return rows.restore(event, row, event.undeclared(), null);
    } catch (BadRecord e) {
      return e.rejection();
    }
  }

  /**
   * In a change log, a tombstone only follows a deletion, so that Kafka can drop the key. It stands
   * for that deletion once compaction has removed it.
   */
  private Decoded tombstone(RawRecord record, long arrival, boolean afterHole) {
    if (!table.keyed()) {
      return new Rejection(Reason.TOMBSTONE, "the record has no value");
    }
    return table.format().changeLog() && !afterHole
        ? new EventRows(List.of())
        : rows.read(record, RecordFormat.Part.of(Change.TOMBSTONE, (row, sent) -> null), arrival);
  }

  /** One wrong event rejects the record, so that a resent record counts each of its events once. */
  private Decoded decodeAll(RawRecord record, List<RecordFormat.Part> events, long arrival) {
    if (!hasArray && events.size() == 1) {
      return rows.read(record, events.get(0), arrival);
    }
    List<EventRow> decoded = new ArrayList<>(events.size());
    for (RecordFormat.Part event : events) {
      try {
        decoded.add(rows.read(record, event, arrival));
      } catch (BadRecord e) {
        String what = table.keyed() ? "row" : "event";
        throw e.in("%s %s of %s".formatted(what, decoded.size() + 1, events.size()));
      }
    }
    return new EventRows(decoded);
  }
}
