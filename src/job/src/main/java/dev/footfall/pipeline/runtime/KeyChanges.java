package dev.footfall.pipeline.runtime;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.footfall.event.Event;
import dev.footfall.event.Version;
import dev.footfall.store.meta.Erasures;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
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
 * Carries the long values of a row whose primary key has changed over to its new key, for one table
 * in one task. The log leaves those values out, and the old key may be in another partition and
 * another task. Its last row is known only once its deletion has been stored.
 *
 * <p>The task waits briefly for that. It cannot wait for long, because the deletion may be behind
 * the very record that waits. The version then goes on with NULL in those columns, as do the key's
 * next versions, and each is sent again with its values when they are known.
 */
public final class KeyChanges {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final long PAUSE_MILLIS = 20;
  private static final int PAUSES_PER_KEY = 100;
  private static final int PAUSES_PER_MINUTE = 300;
  private static final long ROUND_MILLIS = 1_000;
  private static final int KEYS_PER_TURN = 4;

  /** The old key may never come, as when the topic no longer had it at the job's first start. */
  private static final long GIVE_UP_MILLIS = Duration.ofDays(7).toMillis();

  /** The key that a row had, and the place and time of the change in the log. A stored format. */
  @SuppressWarnings("ArrayRecordComponent")
  record Origin(String key, byte[] sequence, long time) {}

  /** A version that lacks the values of some columns. A stored format. */
  @SuppressWarnings("ArrayRecordComponent")
  record Incomplete(
      String key,
      byte[] order,
      Set<String> columns,
      Origin origin,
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
  private long nextRound = Long.MIN_VALUE;
  private long pausedMinute;
  private int pausesInMinute;

  /** Restores the incomplete versions of the task's own keys. */
  public KeyChanges(StoredVersions stored, int tableId, OperatorStateStore state, KeyGroups own)
      throws Exception {
    this.stored = stored;
    saved =
        state.getUnionListState(
            new ListStateDescriptor<>(
                "key-changes-" + tableId, BytePrimitiveArraySerializer.INSTANCE));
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

  /** Like {@link StoredVersions#completed}, but it also follows a change of the key. */
  public Event completed(Event version, Map<String, Object> known, boolean fromLater) {
    Version its = Objects.requireNonNull(version.version());
    Origin origin;
    Event completed;
    if (its.formerKey() == null) {
      origin = originOf(version);
      completed = stored.completed(version, known, fromLater);
    } else {
      origin = new Origin(its.formerKey(), its.sequence(), version.time());
      completed = version.completedFrom(awaitLastRow(origin));
    }

    // The log never leaves out a NULL, so a NULL here is a value that is not known yet.
    Set<String> lacking = without(its.unchanged(), completed.values());
    if (origin != null && !lacking.isEmpty() && stored.exist()) {
      long wall = System.currentTimeMillis();
      add(new Incomplete(version.user(), version.order(), lacking, origin, its.owner(), wall));
    }
    return completed;
  }

  /** Looks for the values of a few keys, and passes on each version that has gained some. */
  public void retry(long now, Consumer<Event> corrected) {
    if (round.isEmpty() && now >= nextRound) {
      round.addAll(byKey.keySet());
      nextRound = now + ROUND_MILLIS;
    }
    for (int keys = 0; keys < KEYS_PER_TURN && !round.isEmpty(); keys++) {
      List<Incomplete> versions = byKey.remove(round.remove());
      if (versions != null) {
        versions.forEach(version -> retry(version, now, corrected));
      }
    }
  }

  public void erase(Erasures erasures) {
    stored.forgetErasures();
    for (List<Incomplete> versions : byKey.values()) {
      versions.removeIf(each -> ErasedVersions.covers(erasures, each.owner(), each.since()));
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

  private void retry(Incomplete incomplete, long now, Consumer<Event> corrected) {
    Map<String, Object> found = new HashMap<>(lastRow(incomplete.origin()).orElse(Map.of()));
    found.keySet().retainAll(incomplete.columns());
    Optional<Event> version =
        found.isEmpty() ? Optional.empty() : stored.version(incomplete.key(), incomplete.order());
    version.ifPresent(each -> corrected.accept(each.withValues(found)));

    Set<String> lacking = without(incomplete.columns(), version.isPresent() ? found : Map.of());
    if (!lacking.isEmpty() && now - incomplete.since() < GIVE_UP_MILLIS) {
      add(incomplete.lacking(lacking));
    }
  }

  private void add(Incomplete version) {
    byKey.computeIfAbsent(version.key(), key -> new ArrayList<>()).add(version);
  }

  /** Returns where the newest incomplete version before this one awaits its values from. */
  private @Nullable Origin originOf(Event version) {
    return byKey.getOrDefault(version.user(), List.of()).stream()
        .filter(earlier -> Arrays.compareUnsigned(earlier.order(), version.order()) <= 0)
        .max(Comparator.comparing(Incomplete::order, Arrays::compareUnsigned))
        .map(Incomplete::origin)
        .orElse(null);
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
