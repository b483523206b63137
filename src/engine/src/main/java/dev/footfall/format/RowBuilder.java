package dev.footfall.format;

import dev.footfall.event.BadRecord;
import dev.footfall.event.Event;
import dev.footfall.event.EventRow;
import dev.footfall.event.Limits;
import dev.footfall.event.RawRecord;
import dev.footfall.event.Reason;
import dev.footfall.event.Rejection;
import dev.footfall.schema.EventTable;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Completes and validates a row after a format has read its physical columns. */
sealed interface RowBuilder permits EventRowBuilder, VersionBuilder {
  static RowBuilder of(EventTable table, RowCells cells) {
    return table.keyed() ? new VersionBuilder(table, cells) : new EventRowBuilder(table, cells);
  }

  /** Reads one part of a new record. */
  EventRow read(RawRecord record, RecordFormat.Part part, long arrival);

  /**
   * Completes the row of a stored event, whose physical columns are set.
   *
   * @param failed see {@link RowCells#compute}
   */
  EventRow restore(
      Event event,
      @Nullable Object[] cells,
      @Nullable String undeclared,
      @Nullable Map<String, Rejection> failed);

  static void refuseFuture(String what, long time, long arrival) {
    if (time - Limits.FUTURE_MILLIS > arrival) {
      throw new BadRecord(
          Reason.FUTURE_TIME,
          "%s: %s is more than 5 minutes after the record's arrival at %s"
              .formatted(what, Instant.ofEpochMilli(time), Instant.ofEpochMilli(arrival)));
    }
  }
}
