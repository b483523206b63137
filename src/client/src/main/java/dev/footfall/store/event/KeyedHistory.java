package dev.footfall.store.event;

import dev.footfall.event.Position;
import dev.footfall.store.meta.History;
import dev.footfall.store.meta.Offsets;
import dev.footfall.store.meta.Segment;
import dev.footfall.store.meta.StoredCatalog;
import dev.footfall.store.meta.StoredStream;
import dev.footfall.store.meta.TableKey;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Selects the versions that count for one keyed table, for a reader that has no definitions.
 *
 * @param history has at least one stream
 */
public record KeyedHistory(History history) implements EventCopies.Selection {
  /**
   * Returns what a recorded history counts now. A job that is reading its topic again has replaced
   * the stored versions only as far as its heartbeats say.
   */
  public static KeyedHistory asRead(History recorded, StoredCatalog catalog) {
    return new KeyedHistory(
        recorded.reaching(Offsets.of(catalog.heartbeats(recorded.key())), Segment.End.UNKNOWN));
  }

  /** Returns the history of a table that has been backfilled, and that no pipeline has read. */
  static KeyedHistory ofLoad(StoredStream load) {
    return new KeyedHistory(History.empty(TableKey.first(load.pipeline())).with(load));
  }

  /** Adds the table's finished backfills among the streams, as its job does when it next starts. */
  public KeyedHistory withLoads(List<StoredStream> streams) {
    History all = history;
    for (StoredStream stream : streams) {
      if (stream.finishedLoad()
          && history.stream(stream.id()).isEmpty()
          && history.streams().stream().anyMatch(stream::holdsSameRowsAs)) {
        all = all.with(stream);
      }
    }
    return new KeyedHistory(all);
  }

  /** Returns the stream that has the table's present name and columns. */
  StoredStream newestStream() {
    return history
        .current()
        .or(() -> history.streams().stream().max(Comparator.comparingInt(StoredStream::id)))
        .orElseThrow();
  }

  @Override
  public @Nullable StoredStream streamOf(StoredEvent row) {
    return row.streamIn(history);
  }

  @Override
  public boolean includes(StoredStream stream, Position position) {
    return history.includes(stream, position);
  }
}
