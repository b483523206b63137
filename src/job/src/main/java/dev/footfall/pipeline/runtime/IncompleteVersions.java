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
 * usually has them. In two cases only HBase does, and it may not have them yet:
 *
 * <ul>
 *   <li>The row's primary key has changed. The old key may be in another partition and another
 *       task, and its last row is known only once its deletion has been stored.
 *   <li>The version is older than the state's, as when a stretch of the log is sent again.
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
  private static final long GIVE_UP_MILLIS = Duration.ofDays(7).toMillis();

  /** The key that a row had, and the place and time of the change in the log. A stored format. */
  @SuppressWarnings("ArrayRecordComponent")
  record Origin(String key, byte[] sequence, long time) {}

  /**
   * A version that lacks the values of some columns. A stored format.
   *
   * @param origin null if the values are those of the key's own previous version
   */
  @SuppressWarnings("ArrayRecordComponent")
  record Incomplete(
      String key,
      byte[] order,
      Set<String> columns,
      @Nullable Origin origin,
      @Nullable String owner,
      long since) {
    Incomplete lacking(Set<String> others) {
      return new Incomplete(key, order, others, origin, owner, since);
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
    if (its.formerKey() != null) {
      Origin origin = new Origin(its.formerKey(), its.sequence(), version.time());
      Event completed = version.completedFrom(awaitLastRow(origin));
      remember(completed, its.unchanged(), origin);
      return completed;
    }

    if (knownOrder != null && Arrays.compareUnsigned(version.order(), knownOrder) < 0) {
      Event completed =
          version.completedFrom(
              stored.before(version.user(), version.order(), knownOrder).orElse(Map.of()));
      remember(completed, its.unchanged(), null);
      return completed;
    }

    Event completed = stored.completed(version, known);
    for (Incomplete previous : List.copyOf(byKey.getOrDefault(version.user(), List.of()))) {
      if (Arrays.equals(previous.order(), knownOrder)) {
        Set<String> inherited = new HashSet<>(its.unchanged());
        inherited.retainAll(previous.columns());
        remember(completed, inherited, previous.origin());
      }
    }
    return completed;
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
          if (full || now - versions.get(0).since() < FULL_ROUND_MILLIS) {
            round.add(key);
          }
        });
    nextRound = now + ROUND_MILLIS;
    nextFullRound = full ? now + FULL_ROUND_MILLIS : nextFullRound;
  }

  private void retry(Incomplete incomplete, long now, Consumer<Event> corrected) {
    Origin origin = incomplete.origin();
    Optional<Map<String, Object>> previous =
        origin == null
            ? stored.before(incomplete.key(), incomplete.order(), incomplete.order())
            : lastRow(origin);
    Map<String, Object> found = new HashMap<>(previous.orElse(Map.of()));
    found.keySet().retainAll(incomplete.columns());
    Optional<Event> version =
        found.isEmpty()
            ? Optional.empty()
            : stored.corrected(incomplete.key(), incomplete.order(), found);
    version.ifPresent(corrected);

    Set<String> lacking = without(incomplete.columns(), version.isPresent() ? found : Map.of());
    if (!lacking.isEmpty() && now - incomplete.since() < GIVE_UP_MILLIS) {
      add(incomplete.lacking(lacking));
    }
  }

  /** A NULL may be a value that the version it came from still lacks, so it is looked for again. */
  private void remember(Event version, Set<String> columns, @Nullable Origin origin) {
    Incomplete incomplete =
        new Incomplete(
            version.user(),
            version.order(),
            without(columns, version.values()),
            origin,
            Objects.requireNonNull(version.version()).owner(),
            System.currentTimeMillis());
    if (!incomplete.columns().isEmpty() && stored.exist() && !isErased(incomplete)) {
      add(incomplete);
    }
  }

  private boolean isErased(Incomplete version) {
    return ErasedVersions.covers(
        erasures, version.owner(), Math.min(version.since(), Version.timeOf(version.order())));
  }

  private void add(Incomplete version) {
    byKey.computeIfAbsent(version.key(), key -> new ArrayList<>()).add(version);
  }

  private Map<String, Object> awaitLastRow(Origin origin) {
    Optional<Map<String, Object>> row = lastRow(origin);
    for (int pauses = 0; row.isEmpty() && pauses < PAUSES_PER_KEY && pause(); pauses++) {
      row = lastRow(origin);
    }
    return row.orElse(Map.of());
  }

  private Optional<Map<String, Object>> lastRow(Origin origin) {
    return stored.beforeDeletion(origin.key(), origin.sequence(), origin.time());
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
