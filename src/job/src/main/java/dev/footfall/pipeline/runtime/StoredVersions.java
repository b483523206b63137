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
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Settles one keyed table's versions in one task. The state nearly always has the previous version.
 * Where it may not, as when a version overtakes a fill, this blocks to read the stored ones. This
 * is the per-event path.
 */
public final class StoredVersions {
  private static final long PAUSE_MILLIS = 20;
  private static final int PAUSES_PER_KEY = 100;
  private static final int PAUSES_PER_MINUTE = 1_500;

  private final TableHistory source;
  private final JobRole role;
  private final StoredData stored;

  private StoredData.@Nullable Events reader;
  private HistoryExtent held = HistoryExtent.NONE;
  private boolean filling;
  private boolean filled;
  private long pausedMinute;
  private int pausesInMinute;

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
  public void forgetErasures() {
    reader = null;
  }

  /**
   * Returns a version with its final time. One that has a time from Kafka causes no read, because
   * all of a table's versions may have one, and the job must keep up with them.
   *
   * @param newest the order of the key's newest version in the state
   */
  public Event timed(Event version, byte @Nullable [] newest) {
    if (!filling
        || filled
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
  public Event completed(Event version, Map<String, Object> known, boolean fromLater) {
    String formerKey = Objects.requireNonNull(version.version()).formerKey();
    if (formerKey != null) {
      return version.completedFrom(
          lastRowOf(formerKey, version).map(this::values).orElse(Map.of()));
    }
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

  /**
   * Returns the row that a key had before it was replaced. Another task may have that key, so this
   * waits until the key's deletion is stored, and with it all that came before. The waits are
   * limited, because the deletion may be behind this very record.
   */
  private Optional<PastEvent> lastRowOf(String key, Event replacement) {
    HistoryExtent all = HistoryExtent.all(source.history());
    byte[] sequence = Objects.requireNonNull(replacement.version()).sequence();
    Predicate<PastEvent> isDeletion =
        past ->
            past.stored().isDeletion()
                && Arrays.equals(
                    Objects.requireNonNull(past.stored().event().version()).sequence(), sequence);
    Optional<PastEvent> deletion = find(key, all, isDeletion);
    for (int pauses = 0; deletion.isEmpty() && pauses < PAUSES_PER_KEY && pause(); pauses++) {
      deletion = find(key, all, isDeletion);
    }

    byte[] before = deletion.map(past -> past.stored().event()).orElse(replacement).order();
    return find(
        key,
        all,
        past ->
            !past.stored().isDeletion()
                && Arrays.compareUnsigned(past.stored().event().order(), before) < 0);
  }

  /** Pauses, unless the task has spent half of this minute so. */
  private boolean pause() {
    long minute = TimeUnit.MILLISECONDS.toMinutes(System.currentTimeMillis());
    pausesInMinute = minute == pausedMinute ? pausesInMinute + 1 : 1;
    pausedMinute = minute;
    if (!role.hasTables() || pausesInMinute > PAUSES_PER_MINUTE) {
      return false;
    }
    LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(PAUSE_MILLIS));
    return true;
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
