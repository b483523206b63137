package dev.footfall.store.event;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A query for one user's events with {@code from <= time < to}.
 *
 * @param types the event types to return; empty for all types
 * @param tables the names of the event tables to read; empty for all tables
 * @param cursor the continuation token of the previous page; null for the first page
 */
public record EventQuery(
    String user,
    long from,
    long to,
    Set<String> types,
    Set<String> tables,
    @Nullable String cursor) {
  public EventQuery(String user, long from, long to, Set<String> types, @Nullable String cursor) {
    this(user, from, to, types, Set.of(), cursor);
  }

  boolean selects(StoredEvent row) {
    return (types.isEmpty() || types.contains(row.event().type()))
        && (tables.isEmpty() || (row.table() != null && tables.contains(row.table())));
  }
}
