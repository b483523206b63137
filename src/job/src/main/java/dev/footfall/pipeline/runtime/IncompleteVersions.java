package dev.footfall.pipeline.runtime;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.footfall.event.Event;
import dev.footfall.event.Version;
import dev.footfall.store.meta.Erasures;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.OperatorStateStore;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.jspecify.annotations.Nullable;

/**
 * Gives one table's versions the long values that the log has left out, in one task. The state
 * usually has them. In three cases only HBase does, and it may not have them yet:
 *
 * <ul>
 *   <li>The row's primary key has changed. The old key may be in another partition and another
 *       task, and its last row is known only once its deletion has been stored.
 *   <li>The version is older than the state's, as when a stretch of the log is sent again.
 *   <li>The state lacks a value that is stored, as after the column's type has changed.
 * </ul>
 *
 * <p>The task waits briefly for an old key. It cannot wait for long, because the deletion may be
 * behind the very record that waits. A version then goes on with NULL in those columns, as do the
 * key's next versions, and each is sent again with its values when they are known.
 */
public final class IncompleteVersions {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final long PAUSE_MILLIS = 20;
  private static final int PAUSES_PER_KEY = 100;
  private static final int PAUSES_PER_MINUTE = 300;
  private static final long ROUND_MILLIS = 1_000;
  private static final long FULL_ROUND_MILLIS = 60_000;
  private static final int KEYS_PER_TURN = 4;

  /** The old key may never come, as when the topic no longer had it at the job's first start. */
  private static final long GIVE_UP_MILLIS = Duration.ofDays(1).toMillis();

  /**
   * Where a version's values are to be found. A stored format.
   *
   * @param place the sequence of the key's deletion, or else the order that the values precede
   * @param since the wall time at which they were first missed
   */
  @SuppressWarnings("ArrayRecordComponent")
  record Origin(Kind kind, String key, byte[] place, long time, long since) {
    enum Kind {
      /** The last row of the old key. That may be incomplete itself. */
      FORMER_KEY,
      /** The version before one that came late. That may be incomplete itself. */
      EARLIER,
      /**
       * The stored form of the state's own version, which has every value that it will ever have.
       */
      CURRENT
    }

    static Origin of(Kind kind, String key, byte[] place, Event version) {
      return new Origin(kind, key, place, version.time(), System.currentTimeMillis());
    }
  }

  /** A version that lacks the values of some columns. A stored format. */
  @SuppressWarnings("ArrayRecordComponent")
  record Incomplete(
      String key, byte[] order, Set<String> columns, Origin origin, @Nullable String owner) {
    Incomplete lacking(Set<String> others) {
      return new Incomplete(key, order, others, origin, owner);
    }
  }

  private final StoredVersions stored;
  private final ListState<byte[]> saved;
  private final Map<String, List<Incomplete>> byKey = new HashMap<>();
  private final Queue<String> round = new ArrayDeque<>();
  private Erasures erasures = Erasures.NONE;
  private long nextRound = Long.MIN_VALUE;
  private long nextFullRound = Long.MIN_VALUE;
  private long pausedMinute;
  private int pausesInMinute;

  /** Restores the incomplete versions of the task's own keys. */
  public IncompleteVersions(
      StoredVersions stored, int tableId, OperatorStateStore state, KeyGroups own)
      throws Exception {
    this.stored = stored;
    saved =
        state.getUnionListState(
            new ListStateDescriptor<>(
                "incomplete-" + tableId, BytePrimitiveArraySerializer.INSTANCE));
    for (byte[] json : saved.get()) {
      Incomplete version = JSON.readValue(json, Incomplete.class);
      if (own.holds(version.key())) {
        add(version);
      }
    }
  }

  public StoredVersions stored() {
    return stored;
  }

  /**
   * Returns a version that has its final time, with all the columns that are known.
   *
   * @param known the values that the state has for the key
   * @param knownOrder the order of the version that those are of, or null if there is none
   */
  public Event completed(Event version, Map<String, Object> known, byte @Nullable [] knownOrder) {
    Version its = Objects.requireNonNull(version.version());
    String key = version.user();
    if (its.formerKey() != null) {
      Origin origin = Origin.of(Origin.Kind.FORMER_KEY, its.formerKey(), its.sequence(), version);
      return remembered(version.completedFrom(awaitValues(origin)), its.unchanged(), origin);
    }
    byte[] order = version.order();
    if (knownOrder != null && Arrays.compareUnsigned(order, knownOrder) < 0) {
      Event completed =
          version.completedFrom(stored.before(key, order, knownOrder).orElse(Map.of()));
      return remembered(
          completed, its.unchanged(), Origin.of(Origin.Kind.EARLIER, key, order, version));
    }
    for (Incomplete previous : byKey.getOrDefault(key, List.of())) {
      if (Arrays.equals(previous.order(), knownOrder)) {
        Set<String> inherited = new HashSet<>(its.unchanged());
        inherited.retainAll(previous.columns());
        return remembered(version.completedFrom(known), inherited, previous.origin());
      }
    }
    if (known.keySet().containsAll(its.unchanged()) || !stored.hasEarlierVersions()) {
      return version.completedFrom(known);
    }

    Optional<Map<String, Object>> before = stored.before(key, order, knownOrder);
    Event completed = version.completedFrom(before.orElse(known));
    return before.isPresent()
        ? completed
        : remembered(
            completed, its.unchanged(), Origin.of(Origin.Kind.CURRENT, key, order, version));
  }

  /** Looks for the values of a few keys, and passes on each version that has gained some. */
  public void retry(long now, Consumer<Event> corrected) {
    // A fill may have read the incomplete version already, and would put it back.
    if (stored.isFilling()) {
      return;
    }
    if (round.isEmpty() && now >= nextRound) {
      startRound(now);
    }
    for (int keys = 0; keys < KEYS_PER_TURN && !round.isEmpty(); keys++) {
      List<Incomplete> versions = byKey.remove(round.remove());
      if (versions != null) {
        versions.forEach(version -> retry(version, now, corrected));
      }
    }
  }

  public void erase(Erasures now) {
    erasures = now;
    stored.forgetErasures();
    for (List<Incomplete> versions : byKey.values()) {
      versions.removeIf(this::isErased);
    }
    byKey.values().removeIf(List::isEmpty);
  }

  public void snapshot() throws Exception {
    List<byte[]> all = new ArrayList<>();
    for (Incomplete version : byKey.values().stream().flatMap(List::stream).toList()) {
      all.add(JSON.writeValueAsBytes(version));
    }
    saved.update(all);
  }

  /** Most rounds take only the keys that have not waited for long. */
  private void startRound(long now) {
    boolean full = now >= nextFullRound;
    byKey.forEach(
        (key, versions) -> {
          if (full || now - versions.get(0).origin().since() < FULL_ROUND_MILLIS) {
            round.add(key);
          }
        });
    nextRound = now + ROUND_MILLIS;
    nextFullRound = full ? now + FULL_ROUND_MILLIS : nextFullRound;
  }

  private void retry(Incomplete incomplete, long now, Consumer<Event> corrected) {
    Origin origin = incomplete.origin();
    Optional<Map<String, Object>> source = valuesAt(origin);
    Map<String, Object> found = new HashMap<>(source.orElse(Map.of()));
    found.keySet().retainAll(incomplete.columns());
    Optional<Event> version =
        found.isEmpty()
            ? Optional.empty()
            : stored.corrected(incomplete.key(), incomplete.order(), found);
    version.ifPresent(corrected);

    Set<String> lacking = without(incomplete.columns(), version.isPresent() ? found : Map.of());
    if (source.isPresent() && origin.kind() == Origin.Kind.CURRENT) {
      lacking.retainAll(found.keySet());
    }
    if (!lacking.isEmpty() && now - origin.since() < GIVE_UP_MILLIS) {
      add(incomplete.lacking(lacking));
    }
  }

  /** Notes which of these columns the version still lacks, and returns the version. */
  private Event remembered(Event version, Set<String> columns, Origin origin) {
    Incomplete incomplete =
        new Incomplete(
            version.user(),
            version.order(),
            without(columns, version.values()),
            origin,
            Objects.requireNonNull(version.version()).owner());
    if (!incomplete.columns().isEmpty() && stored.exist() && !isErased(incomplete)) {
      add(incomplete);
    }
    return version;
  }

  private boolean isErased(Incomplete version) {
    return ErasedVersions.covers(
        erasures,
        version.owner(),
        Math.min(version.origin().since(), Version.timeOf(version.order())));
  }

  private void add(Incomplete version) {
    byKey.computeIfAbsent(version.key(), key -> new ArrayList<>()).add(version);
  }

  private Map<String, Object> awaitValues(Origin origin) {
    Optional<Map<String, Object>> row = valuesAt(origin);
    for (int pauses = 0; row.isEmpty() && pauses < PAUSES_PER_KEY && pause(); pauses++) {
      row = valuesAt(origin);
    }
    return row.orElse(Map.of());
  }

  private Optional<Map<String, Object>> valuesAt(Origin origin) {
    return origin.kind() == Origin.Kind.FORMER_KEY
        ? stored.beforeDeletion(origin.key(), origin.place(), origin.time())
        : stored.before(origin.key(), origin.place(), origin.place());
  }

  /** Pauses, unless the task has spent a tenth of this minute so. */
  private boolean pause() {
    long minute = TimeUnit.MILLISECONDS.toMinutes(System.currentTimeMillis());
    pausesInMinute = minute == pausedMinute ? pausesInMinute + 1 : 1;
    pausedMinute = minute;
    if (!stored.exist() || pausesInMinute > PAUSES_PER_MINUTE) {
      return false;
    }
    LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(PAUSE_MILLIS));
    return true;
  }

  private static Set<String> without(Set<String> columns, Map<String, Object> values) {
    Set<String> rest = new HashSet<>(columns);
    rest.removeAll(values.keySet());
    return rest;
  }
}
