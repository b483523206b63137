package dev.footfall.store.event;

import dev.footfall.event.Position;
import dev.footfall.store.meta.Histories;
import dev.footfall.store.meta.History;
import dev.footfall.store.meta.StoredStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Selects the event rows that count for any pipeline or backfill. It is used to list a user's
 * events, which is not done on behalf of one pipeline.
 */
final class AnyHistory implements EventCopies.Selection {
  private final List<History> histories;
  private final Map<Integer, StoredStream> streams = new HashMap<>();

  AnyHistory(Histories stored) {
    histories = stored.recorded();
    stored.streams().forEach(stream -> streams.put(stream.id(), stream));
  }

  /** Whether the row's stream was created after these histories were read. */
  boolean isOlderThan(StoredEvent row) {
    return row.stream() > StoredStream.LAYOUT_1 && !streams.containsKey(row.stream());
  }

  @Override
  public StoredStream streamOf(StoredEvent row) {
    String topic = row.schema().topic();
    // A history knows which table stored the rows of layout 1.
    for (int i = 0; row.stream() <= StoredStream.LAYOUT_1 && i < histories.size(); i++) {
      StoredStream known = row.streamIn(histories.get(i));
      if (known != null) {
        return known;
      }
    }
    if (row.stream() == StoredStream.LAYOUT_1_LOAD) {
      return StoredStream.ofLayout1Load(topic, null, StoredStream.Load.ofLayout1(0, 0));
    }
    StoredStream stream = streams.get(row.stream());
    return stream == null ? StoredStream.ofLayout1("", topic, null) : stream;
  }

  /**
   * Returns the present name of the table that a stream belongs to, which may have been renamed.
   */
  @Nullable String tableOf(StoredStream stream) {
    for (History history : histories) {
      if (history.pipeline().equals(stream.pipeline()) && history.streams().contains(stream)) {
        return history.current().orElse(stream).table();
      }
    }
    return stream.table();
  }

  /** If no history has the stream, as with a stream of layout 1, all its rows are included. */
  @Override
  public boolean includes(StoredStream stream, Position position) {
    StoredStream.Load load = stream.load();
    if (load != null) {
      return load.finished();
    }
    boolean inSomeHistory = false;
    for (History history : histories) {
      Optional<StoredStream> own =
          history.stream(stream.id()).filter(it -> it.topic().equals(stream.topic()));
      if (own.isPresent() && history.includes(own.get(), position)) {
        return true;
      }
      inSomeHistory |= own.isPresent();
    }
    return !inSomeHistory;
  }

  @Override
  public boolean areOfOneTable(StoredStream one, StoredStream other) {
    return one.isOfSameTable(other);
  }
}
