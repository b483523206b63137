package dev.footfall.pipeline.user;

import dev.footfall.config.Settings;
import dev.footfall.event.DuplicateRule;
import dev.footfall.event.Event;
import dev.footfall.event.Limits;
import dev.footfall.pipeline.runtime.EvaluatedEvent;
import dev.footfall.pipeline.runtime.JobRole;
import dev.footfall.pipeline.runtime.StartPosition;
import dev.footfall.pipeline.runtime.StoredData;
import dev.footfall.pipeline.runtime.UserInput;
import dev.footfall.schema.EventTable;
import dev.footfall.store.event.SameContent;
import dev.footfall.store.event.StoredEvent;
import dev.footfall.store.meta.Erasures;
import dev.footfall.store.meta.EventSchema;
import dev.footfall.store.meta.HistoryExtent;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import org.apache.flink.api.common.state.KeyedStateStore;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.StateTtlConfig;
import org.apache.flink.api.common.typeutils.base.StringSerializer;
import org.apache.flink.api.common.typeutils.base.array.LongPrimitiveArraySerializer;
import org.apache.flink.streaming.api.operators.KeyContext;
import org.jspecify.annotations.Nullable;

/**
 * Finds the duplicates among one task's events. An event is a duplicate if the {@link
 * DuplicateRule} says so, or if a backfill has already loaded it.
 *
 * <p>Keyed state remembers the ids that were accepted recently, which decides nearly every event.
 * The event table is read only when an event's first copy may be older than that state, or may have
 * come from a backfill. A stored event is treated as a first copy only if the job's state has
 * counted it, because after a crash the table also holds the very record that is being read again.
 */
final class Deduplicator {
  private static final long MIN_SLACK_MILLIS = TimeUnit.HOURS.toMillis(1);

  /**
   * An id's event times are split over state entries, each of which spans this many lengths of the
   * duplicate memory. That bounds the size of an entry.
   */
  private static final int MEMORIES_PER_GROUP = 64;

  private static final long[] NO_TIMES = {};

  private final DuplicateRule rule;
  private final EventSchema schema;

  /**
   * Starts every state key, so that old entries are ignored if the definition of the id changes.
   */
  private final String idPrefix;

  private final long cutOver;
  private final long rememberedMillis;
  private final KeyContext keys;
  private final MapState<String, long[]> seen;
  private final @Nullable RecentHistory stored;
  private UserInput.Start start = new UserInput.Start("", HistoryExtent.NONE, 0, Long.MIN_VALUE);

  /** The offset in each partition below which this task's state has counted the events. */
  private final Map<Integer, Long> reached = new HashMap<>();

  Deduplicator(
      EventTable table,
      JobRole role,
      StartPosition position,
      Settings settings,
      KeyedStateStore state,
      KeyContext keys,
      StoredData storedData) {
    this.keys = keys;
    rule = DuplicateRule.of(table, settings);
    schema = EventSchema.of(table, settings);
    idPrefix = Integer.toHexString(table.identifier(EventTable.EVENT_ID).hashCode()) + " ";
    cutOver = position.history().cutOver();
    rememberedMillis = rule.memoryMillis() + Math.max(rule.memoryMillis(), MIN_SLACK_MILLIS);
    stored =
        role.hasTables()
            ? new RecentHistory(table, position.history(), settings, storedData)
            : null;
    MapStateDescriptor<String, long[]> descriptor =
        new MapStateDescriptor<>(
            "event-times", StringSerializer.INSTANCE, LongPrimitiveArraySerializer.INSTANCE);
    if (stored != null) {
      descriptor.enableTimeToLive(
          StateTtlConfig.newBuilder(Duration.ofMillis(rememberedMillis)).build());
    }
    seen = state.getMapState(descriptor);
  }

  /**
   * Takes note of what the state has counted. All intake tasks send the same, so the first is kept.
   */
  void begin(UserInput.Start given) {
    if (start.user().isEmpty()) {
      start = given;
      reached.putAll(given.held().below());
    }
  }

  /**
   * Returns whether the event is a duplicate, and remembers it if it is not. A copy from before the
   * user's erasure does not count as a first copy. This is the per-event path.
   */
  boolean isDuplicate(EvaluatedEvent event, Erasures erasures, long wall) throws Exception {
    String id = rule.applies() ? event.id() : null;
    if (id == null && event.time() >= cutOver) {
      return false;
    }
    keys.setCurrentKey(event.user());
    boolean duplicate =
        (id != null && repeatsId(event, id, erasures, wall)) || matchesBackfilled(event, wall);
    if (stored != null) {
      reached.merge(event.position().partition(), event.position().offset() + 1, Math::max);
    }
    return duplicate;
  }

  /** Clears the state of users who have just been erased, and the cache of stored events. */
  void forget(List<String> users) {
    for (String user : users) {
      keys.setCurrentKey(user);
      seen.clear();
    }
    if (stored != null) {
      stored.clear();
    }
  }

  private boolean repeatsId(EvaluatedEvent event, String id, Erasures erasures, long wall)
      throws Exception {
    long time = event.time();
    LongPredicate isCopy =
        other -> rule.repeats(time, other) && !erasures.covers(event.user(), other);
    String own = entry(id, time);
    long[] times = Objects.requireNonNullElse(seen.get(own), NO_TIMES);
    if (anyMatch(times, isCopy) || isInAdjacentGroup(id, time, isCopy)) {
      return true;
    }
    if (stored != null
        && mayBeForgotten(time, wall)
        && stored
            .around(event.user(), time, counted(), wall)
            .times()
            .getOrDefault(id, List.of())
            .stream()
            .anyMatch(isCopy::test)) {
      return true;
    }
    long[] more = Arrays.copyOf(times, times.length + 1);
    more[times.length] = time;
    seen.put(own, more);
    return false;
  }

  private boolean isInAdjacentGroup(String id, long time, LongPredicate isCopy) throws Exception {
    long earlier = time - rule.memoryMillis();
    long near = group(earlier) != group(time) ? earlier : time + rule.memoryMillis();
    return group(near) != group(time)
        && anyMatch(Objects.requireNonNullElse(seen.get(entry(id, near)), NO_TIMES), isCopy);
  }

  /**
   * Returns whether keyed state may lack the first copy of an event with this time. The bound uses
   * the fact that no event is accepted more than five minutes before its own time.
   */
  private boolean mayBeForgotten(long time, long wall) {
    long earliestCopy = time - rule.memoryMillis();
    long forgottenBefore = wall - rememberedMillis;
    return earliestCopy <= start.storedUntil()
        || (start.idsSince() < forgottenBefore
            && earliestCopy - Limits.FUTURE_MILLIS < forgottenBefore);
  }

  /**
   * Returns whether the event matches a backfilled event that no other record has matched yet. If
   * two equal records meet one backfilled event, the second record is therefore accepted.
   */
  private boolean matchesBackfilled(EvaluatedEvent evaluated, long wall) throws Exception {
    Event event = evaluated.event();
    if (stored == null || event == null || event.time() >= cutOver) {
      return false;
    }
    Map<Long, List<StoredEvent>> loaded =
        stored.around(event.user(), event.time(), counted(), wall).loaded();
    if (claimFirstMatch(
        loaded.getOrDefault(event.time(), List.of()),
        other -> SameContent.matches(event, schema, other))) {
      return true;
    }
    for (long time : SameContent.exportedTimes(event.time())) {
      if (claimFirstMatch(
          loaded.getOrDefault(time, List.of()),
          other -> SameContent.mayBeExportOf(event, schema, other))) {
        return true;
      }
    }
    return false;
  }

  private boolean claimFirstMatch(List<StoredEvent> loaded, Predicate<StoredEvent> isMatch)
      throws Exception {
    for (StoredEvent event : loaded) {
      String name = "loaded " + HexFormat.of().formatHex(event.key());
      if (isMatch.test(event) && !seen.contains(name)) {
        seen.put(name, NO_TIMES);
        return true;
      }
    }
    return false;
  }

  private HistoryExtent counted() {
    return new HistoryExtent(start.held().whole(), start.held().origin(), reached);
  }

  private String entry(String id, long time) {
    return idPrefix + group(time) + " " + id;
  }

  private long group(long time) {
    return Math.floorDiv(time / MEMORIES_PER_GROUP, rule.memoryMillis());
  }

  private static boolean anyMatch(long[] times, LongPredicate test) {
    for (long time : times) {
      if (test.test(time)) {
        return true;
      }
    }
    return false;
  }
}
