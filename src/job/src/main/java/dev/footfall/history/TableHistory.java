package dev.footfall.history;

import dev.footfall.schema.EventTable;
import dev.footfall.store.meta.Completeness;
import dev.footfall.store.meta.History;
import dev.footfall.store.meta.HistoryExtent;
import dev.footfall.store.meta.StoredCatalog;
import dev.footfall.store.meta.StoredPipeline;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;

/** An event table, and the history of the stored events that count for it. */
public record TableHistory(EventTable table, History history) implements Serializable {
  /** Returns the histories that an installed pipeline has for these tables. */
  public static List<TableHistory> of(
      StoredCatalog catalog, StoredPipeline pipeline, List<EventTable> tables) {
    return tables.stream()
        .map(table -> new TableHistory(table, catalog.historyOf(pipeline, table)))
        .toList();
  }

  /** Accounts for the events that have outlived the TTL. */
  public Completeness expiry(Duration ttl) {
    return Completeness.ofExpiry(history, HistoryExtent.all(history), ttl);
  }
}
