package dev.footfall.pipeline.user;

import dev.footfall.FootfallException;
import dev.footfall.config.Settings;
import dev.footfall.event.DuplicateRule;
import dev.footfall.event.Position;
import dev.footfall.history.PastEvent;
import dev.footfall.history.TableHistory;
import dev.footfall.pipeline.runtime.Restarts;
import dev.footfall.pipeline.runtime.StoredData;
import dev.footfall.schema.EventTable;
import dev.footfall.store.event.StoredEvent;
import dev.footfall.store.meta.History;
import dev.footfall.store.meta.HistoryExtent;
import dev.footfall.time.Durations;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Caches stored events by user and day for one task's {@link Deduplicator}, so that replaying old
 * records does not read HBase once for each record. The least recently used days are evicted.
 */
final class RecentHistory {
  private static final int MAX_EVENTS = 50_000;

  /**
   * How long a cached day is used. This is shorter than keyed state remembers an id, so the state
   * has every event that was accepted since the day was read.
   */
  private static final long USABLE_MILLIS = TimeUnit.MINUTES.toMillis(30);

  /**
   * A user's stored events that could be first copies of that user's events on one day.
   *
   * @param copies the events, by their id
   * @param loaded the backfilled events, by time
   */
  record Day(
      Map<String, List<Copy>> copies,
      Map<Long, List<StoredEvent>> loaded,
      int weight,
      long readAt) {}

  /** A stored event. It has a position only if that is in the topic that the job reads. */
  record Copy(long time, @Nullable Position position) {}

  private record Key(String user, long day) {}

  private final Map<Key, Day> days = new LinkedHashMap<>(16, 0.75f, true);
  private final EventTable table;
  private final History history;
  private final StoredData stored;
  private final long margin;
  private StoredData.@Nullable Events events;
  private int weight;

  RecentHistory(EventTable table, History history, Settings settings, StoredData stored) {
    this.table = table;
    this.history = history;
    this.stored = stored;
    margin = DuplicateRule.of(table, settings).memoryMillis();
  }

  /**
   * Returns the user's day that contains the time. This blocks on HBase unless the day is cached.
   */
  Day around(String user, long time, HistoryExtent counted, long wall) {
    Key key = new Key(user, Math.floorDiv(time, Durations.DAY));
    Day day = days.get(key);
    if (day == null || wall - day.readAt() > USABLE_MILLIS) {
      weight -= day == null ? 0 : day.weight();
      day = read(key, counted, wall);
      days.put(key, day);
      weight += day.weight();
      for (Iterator<Day> eldest = days.values().iterator();
          weight > MAX_EVENTS && days.size() > 1;
          eldest.remove()) {
        weight -= eldest.next().weight();
      }
    }
    return day;
  }

  /**
   * Empties the cache after an erasure. The reader is dropped too, since it has the old erasures.
   */
  void clear() {
    days.clear();
    weight = 0;
    events = null;
  }

  private Day read(Key key, HistoryExtent counted, long wall) {
    Map<String, List<Copy>> copies = new HashMap<>();
    Map<Long, List<StoredEvent>> loaded = new HashMap<>();
    long start = key.day() * Durations.DAY;
    int count = 1;
    try (Stream<PastEvent> found =
        events().ofUser(counted, key.user(), start - margin, start + Durations.DAY + margin)) {
      for (Iterator<PastEvent> rest = found.iterator(); rest.hasNext(); count++) {
        PastEvent event = rest.next();
        String id = event.id();
        if (id != null) {
          boolean current = event.stream().origin().equals(counted.origin());
          copies
              .computeIfAbsent(id, unused -> new ArrayList<>(1))
              .add(new Copy(event.time(), current ? event.position() : null));
        }
        if (event.row() != null && event.stream().backfilled()) {
          loaded.computeIfAbsent(event.time(), unused -> new ArrayList<>(1)).add(event.stored());
        }
      }
    } catch (FootfallException e) {
      throw Restarts.classify(e);
    }
    return new Day(copies, loaded, count, wall);
  }

  private StoredData.Events events() {
    if (events == null) {
      events = stored.events(List.of(new TableHistory(table, history)));
    }
    return events;
  }
}
