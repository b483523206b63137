package dev.footfall.batch.load;

import dev.footfall.event.Event;
import dev.footfall.history.EventHistory;
import dev.footfall.history.PastEvent;
import dev.footfall.store.event.EventKey;
import dev.footfall.store.event.SameContent;
import dev.footfall.store.event.StoredEvent;
import dev.footfall.store.hbase.KeyRange;
import dev.footfall.store.meta.StoredStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tests whether an event of a backfill is new, by scanning the events of earlier backfills in step
 * with it, as in a merge join. Not thread-safe.
 *
 * <p>A stored event matches a new event of the same user and time if they have the same id, or if
 * they have the same content and come from the same source. Each stored event matches at most one
 * new event.
 */
final class EarlierLoads implements Predicate<StoredEvent>, AutoCloseable {
  private final EventHistory history;
  private final String source;
  private final boolean byId;
  private final LoadCounts counts;
  private final Map<Long, List<PastEvent>> ofUser = new HashMap<>();
  private @Nullable String user;
  private byte[] userStart = {};
  private Stream<PastEvent> scan = Stream.empty();
  private Iterator<PastEvent> rest = Collections.emptyIterator();
  private @Nullable PastEvent lookahead;

  EarlierLoads(EventHistory history, StoredStream load, LoadCounts counts) {
    this.history = history;
    this.source = Objects.requireNonNull(load.load()).source();
    this.byId = Objects.requireNonNull(load.parsingRules()).duplicateMillis() > 0;
    this.counts = counts;
  }

  /**
   * Returns whether the event is new. Events must be tested in row key order. A step back to an
   * earlier user is allowed, and restarts the scan.
   */
  @Override
  public boolean test(StoredEvent row) {
    Event event = row.event();
    if (!event.user().equals(user)) {
      moveTo(event.user());
    }
    boolean unique = byId && event.id() != null;
    for (Iterator<PastEvent> stored = ofUser.getOrDefault(event.time(), List.of()).iterator();
        stored.hasNext(); ) {
      PastEvent other = stored.next();
      boolean sameId = unique && Objects.equals(event.id(), other.id());
      if (sameId
          || (source.equals(Objects.requireNonNull(other.stream().load()).source())
              && SameContent.matches(event, row.schema(), other.stored()))) {
        stored.remove();
        counts.alreadyStored(event.time(), sameId);
        return false;
      }
    }

    return true;
  }

  @Override
  public void close() {
    scan.close();
  }

  private void moveTo(String next) {
    byte[] start = EventKey.range(next).start();
    if (user == null || Arrays.compareUnsigned(start, userStart) < 0) {
      scan.close();
      scan = history.scan(new KeyRange(start, KeyRange.ALL.stop()));
      rest = scan.iterator();
      lookahead = rest.hasNext() ? rest.next() : null;
    }
    user = next;
    userStart = start;
    ofUser.clear();
    byte[] stop = EventKey.range(next).stop();
    for (PastEvent event = lookahead;
        event != null && Arrays.compareUnsigned(event.stored().key(), stop) < 0;
        event = lookahead) {
      if (event.row() != null && event.stored().event().user().equals(next)) {
        ofUser.computeIfAbsent(event.time(), unused -> new ArrayList<>(1)).add(event);
      }
      lookahead = rest.hasNext() ? rest.next() : null;
    }
  }
}
