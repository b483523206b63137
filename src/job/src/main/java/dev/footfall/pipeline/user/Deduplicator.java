package dev.footfall.pipeline.user;

import dev.footfall.config.Settings;
import dev.footfall.event.DuplicateRule;
import dev.footfall.event.Event;
import dev.footfall.event.Limits;
import dev.footfall.event.Position;
import dev.footfall.pipeline.runtime.EvaluatedEvent;
import dev.footfall.pipeline.runtime.JobRole;
import dev.footfall.pipeline.runtime.StoredData;
import dev.footfall.pipeline.runtime.TableStart;
import dev.footfall.pipeline.runtime.UserInput;
import dev.footfall.schema.EventTable;
import dev.footfall.store.event.SameContent;
import dev.footfall.store.event.StoredEvent;
import dev.footfall.store.meta.Erasures;
import dev.footfall.store.meta.EventSchema;
import dev.footfall.store.meta.HistoryExtent;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Finds the duplicates among one task's events of one table. An event is a duplicate if the {@link
 * DuplicateRule} says so, or if a backfill has already loaded it.
 *
 * <p>{@link UserMemory} has the hashes of the ids that were accepted recently, which decides nearly
 * every event. The event table is read only when an event's first copy may be older than that
 * state, or may have come from a backfill. A stored event is treated as a first copy only if the
 * job's state has counted it, because after a crash the table also holds the very record that is
 * being read again.
 */
final class Deduplicator {
  private static final long MIN_SLACK_MILLIS = TimeUnit.HOURS.toMillis(1);

  private static final int BACKFILLED_SEED = 1;

  /**
   * Far enough apart that two tables whose ids have names such as id1 and id2 get different seeds.
   */
  private static final int TABLE_STRIDE = 0x9e3779b9;

  private final DuplicateRule rule;
  private final EventSchema schema;

  /**
   * Depends on the table, and on the definition of the id, so that old entries are ignored if that
   * changes.
   */
  private final int idSeed;

  private final long cutOver;
  private final long rememberedMillis;
  private final UserMemory memory;
  private final @Nullable RecentHistory stored;
  private UserInput.Start start =
      new UserInput.Start("", 0, HistoryExtent.NONE, 0, Long.MIN_VALUE, false);

  /** The offset in each partition below which this task's state has counted the events. */
  private final Map<Integer, Long> reached = new HashMap<>();

  Deduplicator(
      EventTable table,
      int tableId,
      JobRole role,
      TableStart position,
      Settings settings,
      UserMemory memory,
      StoredData storedData) {
    this.memory = memory;
    rule = DuplicateRule.of(table, settings);
    schema = EventSchema.of(table, settings);
    idSeed = table.identifier(EventTable.EVENT_ID).hashCode() + TABLE_STRIDE * tableId;
    cutOver = position.history().cutOver();
    rememberedMillis = retention(rule).toMillis();
    stored =
        role.hasTables()
            ? new RecentHistory(table, position.history(), settings, storedData)
            : null;
  }

  /** Returns the wall time for which an accepted id must be remembered. */
  static Duration retention(DuplicateRule rule) {
    return Duration.ofMillis(rule.memoryMillis() + Math.max(rule.memoryMillis(), MIN_SLACK_MILLIS));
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
    boolean duplicate =
        (id != null && repeatsId(event, id, erasures, wall)) || matchesBackfilled(event, wall);
    if (stored != null) {
      reached.merge(event.position().partition(), event.position().offset() + 1, Math::max);
    }
    return duplicate;
  }

  /** Clears the cache of stored events, as an erasure requires. */
  void forgetStoredEvents() {
    if (stored != null) {
      stored.clear();
    }
  }

  private boolean repeatsId(EvaluatedEvent event, String id, Erasures erasures, long wall)
      throws Exception {
    long time = event.time();
    LongPredicate isCopy =
        other -> rule.repeats(time, other) && !erasures.covers(event.user(), other);
    long hash = UserMemory.hash(id, idSeed);
    long first = memory.period(time - rule.memoryMillis());
    long last = memory.period(time + rule.memoryMillis());
    if (memory.contains(event.user(), first, hash, isCopy)
        || (last != first && memory.contains(event.user(), last, hash, isCopy))) {
      return true;
    }
    if (stored != null
        && mayBeForgotten(time, wall)
        && stored
            .around(event.user(), time, counted(event.position()), wall)
            .copies()
            .getOrDefault(id, List.of())
            .stream()
            // A join can let later records overtake this one, so that it seems to be counted.
            .anyMatch(
                copy -> isCopy.test(copy.time()) && !event.position().equals(copy.position()))) {
      return true;
    }
    memory.add(event.user(), memory.period(time), hash, time, wall);
    return false;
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
        stored.around(event.user(), event.time(), counted(event.position()), wall).loaded();
    if (claimFirstMatch(
        event.user(),
        event.time(),
        loaded,
        wall,
        other -> SameContent.matches(event, schema, other))) {
      return true;
    }
    for (long time : SameContent.exportedTimes(event.time())) {
      if (claimFirstMatch(
          event.user(),
          time,
          loaded,
          wall,
          other -> SameContent.mayBeExportOf(event, schema, other))) {
        return true;
      }
    }
    return false;
  }

  private boolean claimFirstMatch(
      String user,
      long time,
      Map<Long, List<StoredEvent>> loaded,
      long wall,
      Predicate<StoredEvent> isMatch)
      throws Exception {
    long period = memory.period(time);
    for (StoredEvent event : loaded.getOrDefault(time, List.of())) {
      long hash = UserMemory.hash(event.key(), BACKFILLED_SEED);

      if (isMatch.test(event) && !memory.contains(user, period, hash, any -> true)) {
        memory.add(user, period, hash, time, wall);
        return true;
      }
    }
    return false;
  }

  /** The rest of a record is not counted yet, although its first event may be. */
  private HistoryExtent counted(Position current) {
    Map<Integer, Long> below = reached;
    if (current.index() > 0) {
      below = new HashMap<>(reached);
      below.computeIfPresent(current.partition(), (any, next) -> Math.min(next, current.offset()));
    }
    return new HistoryExtent(start.held().whole(), start.held().origin(), below);
  }
}
