package dev.footfall.pipeline.runtime;

import dev.footfall.FootfallException;
import dev.footfall.event.Event;
import dev.footfall.event.EventRow;
import dev.footfall.event.Version;
import dev.footfall.history.PastEvent;
import dev.footfall.history.TableHistory;
import dev.footfall.store.event.EventKey;
import dev.footfall.store.meta.HistoryExtent;
import dev.footfall.store.meta.Offsets;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Settles one keyed table's versions in one task. The state nearly always has the previous version.
 * Where it may not, as when a version overtakes a fill, this blocks to read the stored ones. This
 * is the per-event path.
 */
public final class StoredVersions {
  private final TableHistory source;
  private final JobRole role;
  private final StoredData stored;

  private StoredData.@Nullable Events reader;
  private HistoryExtent held = HistoryExtent.NONE;
  private boolean filling;
  private boolean filled;

  public StoredVersions(TableHistory source, JobRole role, StoredData stored) {
    this.source = source;
    this.role = role;
    this.stored = stored;
  }

  public void begin(UserInput.Start start) {
    held = start.held();
    filling = start.filling();
  }

  /** Says that the state has all that the fill had for it. */
  public void endFill() {
    filled = true;
  }

  /** Drops the reader after an erasure, since it has the old erasures. */
  void forgetErasures() {
    reader = null;
  }

  /**
   * Returns a version with its final time. One that has a time from Kafka causes no read, because
   * all of a table's versions may have one, and the job must keep up with them.
   *
   * @param newest the order of the key's newest version in the state
   */
  public Event timed(Event version, byte @Nullable [] newest) {
    if (!isFilling()
        || version.time() != Version.ALL_TIME
        || Objects.requireNonNull(version.version()).timing() == Version.Timing.FINAL) {
      return version.timedAfter(newest);
    }
    return version.timedAfter(
        find(version.user(), held, any -> true)
            .map(past -> past.stored().event().order())
            .filter(order -> newest == null || Arrays.compareUnsigned(order, newest) > 0)
            .orElse(newest));
  }

  /**
   * Returns a version that has its final time, with all its columns.
   *
   * @param known the values that the state has for the key
   * @param fromLater whether those are of a later version than this one
   */
  Event completed(Event version, Map<String, Object> known, boolean fromLater) {
    boolean lacking =
        !known.keySet().containsAll(Objects.requireNonNull(version.version()).unchanged())
            && (!held.whole().isEmpty() || Offsets.exceeds(held.below(), Map.of()));
    if (!lacking && !fromLater) {
      return version.completedFrom(known);
    }
    byte[] order = version.order();
    return version.completedFrom(
        find(
                version.user(),
                HistoryExtent.all(source.history()),
                past -> Arrays.compareUnsigned(past.stored().event().order(), order) <= 0)
            .map(this::values)
            .orElse(known));
  }

  boolean isFilling() {
    return filling && !filled;
  }

  /** Whether the job stores versions at all. */
  boolean exist() {
    return role.hasTables();
  }

  /**
   * Returns the values that a key had before a deletion, or nothing if that is not stored yet.
   *
   * @param sequence the deletion's place in the log. A tombstone has none, and is found by the
   *     time.
   */
  Optional<Map<String, Object>> beforeDeletion(String key, byte[] sequence, long time) {
    HistoryExtent all = HistoryExtent.all(source.history());
    Predicate<PastEvent> isDeletion =
        past -> {
          byte[] its = Objects.requireNonNull(past.stored().event().version()).sequence();
          return past.stored().isDeletion()
              && (Arrays.equals(its, sequence) || (its.length == 0 && past.time() >= time));
        };
    return find(key, all, isDeletion)
        .map(
            deletion ->
                find(key, all, past -> !past.stored().isDeletion() && compare(past, deletion) < 0)
                    .map(this::values)
                    .orElse(Map.of()));
  }

  /** Returns a stored version with some more values, or nothing if it is not stored as a row. */
  Optional<Event> corrected(String key, byte[] order, Map<String, Object> more) {
    return find(
            key,
            HistoryExtent.all(source.history()),
            past -> past.isRow() && Arrays.equals(past.stored().event().order(), order))
        .map(
            past -> {
              Map<String, Object> all = new LinkedHashMap<>(values(past));
              all.putAll(more);
              // As a guess, it cannot overtake a replayed copy that waits in the writer.
              return past.stored().event().withValues(all).withArrival(past.arrival(), true);
            });
  }

  private static int compare(PastEvent one, PastEvent other) {
    return Arrays.compareUnsigned(one.stored().event().order(), other.stored().event().order());
  }

  private Map<String, Object> values(PastEvent past) {
    EventRow row = past.row();
    return row == null
        ? Map.of()
        : row.toEvent(source.table(), past.position(), past.arrival()).values();
  }

  /** Returns the key's newest stored version that passes the test. */
  private Optional<PastEvent> find(String key, HistoryExtent extent, Predicate<PastEvent> test) {
    if (!role.hasTables()) {
      return Optional.empty();
    }
    try {
      if (reader == null) {
        reader = stored.events(List.of(source));
      }
      try (Stream<PastEvent> newestFirst = reader.scan(List.of(extent), EventKey.range(key))) {
        return newestFirst.filter(test).findFirst();
      }
    } catch (FootfallException e) {
      throw Restarts.classify(e);
    }
  }
}
