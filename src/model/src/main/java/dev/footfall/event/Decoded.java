package dev.footfall.event;

import java.util.List;

/** The result of decoding a record: a row, the rows of its several events, or a rejection. */
public sealed interface Decoded permits EventRow, EventRows, Rejection {
  /** Returns the record's events, of which a rejected record has none. */
  default List<EventRow> rows() {
    return this instanceof EventRow row ? List.of(row) : List.of();
  }
}
