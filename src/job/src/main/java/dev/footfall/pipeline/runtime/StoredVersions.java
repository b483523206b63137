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

  /** Whether versions were stored before this run of the job, so that the state may lack values. */
  boolean hasEarlierVersions() {
    return !held.whole().isEmpty() || Offsets.exceeds(held.below(), Map.of());
  }

  /**
   * Returns the values of the version before an order, or nothing if that may not be stored yet.
   *
   * @param written the order of a version that must be stored first, because it was written after
   *     all the earlier ones; null if the task has written none
   */
  Optional<Map<String, Object>> before(String key, byte[] order, byte @Nullable [] written) {
    if (written != null && find(key, past -> compare(past, written) >= 0).isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(
        find(key, past -> compare(past, order) < 0).map(this::values).orElse(Map.of()));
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
    Predicate<PastEvent> isDeletion =
        past -> {
          byte[] its = Objects.requireNonNull(past.stored().event().version()).sequence();
          return past.stored().isDeletion()
              && (Arrays.equals(its, sequence) || (its.length == 0 && past.time() >= time));
        };
    return find(key, isDeletion)
        .map(
            deletion ->
                find(
                        key,
                        past ->
                            !past.stored().isDeletion()
                                && compare(past, deletion.stored().event().order()) < 0)
                    .map(this::values)
                    .orElse(Map.of()));
  }

  /** Returns a stored version with some more values, or nothing if it is not stored as a row. */
  Optional<Event> corrected(String key, byte[] order, Map<String, Object> more) {
    return find(key, past -> past.isRow() && compare(past, order) == 0)
        .map(
            past -> {
              Map<String, Object> all = new LinkedHashMap<>(values(past));
              all.putAll(more);
              return past.stored().event().withValues(all);
            });
  }

  private static int compare(PastEvent version, byte[] order) {
    return Arrays.compareUnsigned(version.stored().event().order(), order);
  }

  private Map<String, Object> values(PastEvent past) {
    EventRow row = past.row();
    return row == null
        ? Map.of()
        : row.toEvent(source.table(), past.position(), past.arrival()).values();
  }

  private Optional<PastEvent> find(String key, Predicate<PastEvent> test) {
    return find(key, HistoryExtent.all(source.history()), test);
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
