package dev.footfall.window;

import dev.footfall.feature.View;
import dev.footfall.schema.Profile;
import dev.footfall.schema.ViewKey;
import java.util.BitSet;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Decides what to write for a settled key: nothing, the cells that changed, the full row, or that
 * it has no row.
 *
 * <p>An <em>attempt</em> is one run of the task, identified by a random number. A failed attempt
 * may have written values after its last checkpoint, so each attempt's first write of a key is a
 * full one. A row is also written in full before the table's TTL can expire its unchanged cells.
 */
final class RowEmitter {
  private static final int VALUE_WEIGHT = 24;

  /** The budget for one key's writes, which comes to 100 KB a second. */
  private static final int BYTES_PER_MILLI = 100;

  /** Smaller writes fit the budget anyway, since a busy key is written at most every 20 ms. */
  private static final int SMALL_WRITE_BYTES = 20 * BYTES_PER_MILLI;

  private final int keyColumns;
  private final boolean throttles;
  private final FeatureEvaluator evaluator;
  private final long refreshMillis;
  private final ViewWindows.Output output;
  private long attempt = ThreadLocalRandom.current().nextLong() | 1;

  RowEmitter(
      View view, FeatureEvaluator evaluator, WindowOptions options, ViewWindows.Output output) {
    this.keyColumns = view.keys().size();
    this.evaluator = evaluator;
    refreshMillis = options.refreshMillis();
    throttles = options.streaming();
    this.output = output;
  }

  /** Recomputes the values that this attempt last wrote for a key that has just been loaded. */
  void restoreWritten(KeyState state) {
    if (wroteInFull(state)) {
      remember(state, fullRow(state).values());
      state.excluded = evaluator.excluded();
      resetTouched(state);
    }
  }

  /**
   * Makes the features over these measures NULL. It also starts a new attempt, so that each key's
   * next write is a full one.
   */
  void withhold(BitSet measures) {
    evaluator.withhold(measures);
    attempt += 2;
  }

  boolean wroteInFull(KeyState state) {
    return state.fullWriteAttempt == attempt;
  }

  boolean needsRefresh(KeyState state, long wall) {
    return wall - state.fullWriteTime >= refreshMillis;
  }

  Profile fullRow(KeyState state) {
    List<String> key = ViewKey.split(state.key(), keyColumns);
    @Nullable Object[] values = evaluator.values(state, key);
    return new Profile(key, state.asOf, values, null, Profile.NO_EVENT, evaluator.excluded());
  }

  int failures() {
    return evaluator.failures();
  }

  void writeDeletion(String key) {
    output.write(Profile.deletion(ViewKey.split(key, keyColumns)), 0);
  }

  void write(KeyState state, long wall) {
    List<String> key = ViewKey.split(state.key(), keyColumns);
    @Nullable Object[] before =
        wroteInFull(state) && !needsRefresh(state, wall) ? state.written : null;
    @Nullable Object[] values =
        evaluator.values(state, key, state.touched == KeyState.ALL_MEASURES ? null : before);
    resetTouched(state);
    BitSet changed =
        before == null || state.excluded != evaluator.excluded() ? null : changes(before, values);
    state.excluded = evaluator.excluded();
    long eventAt = state.eventAt;
    state.eventAt = Profile.NO_EVENT;
    boolean late = state.late && !state.excluded;
    state.late = false;
    if (changed == null) {
      state.fullWriteAttempt = attempt;
      state.fullWriteTime = Math.max(state.fullWriteTime, wall);
    } else if (changed.isEmpty() && !late) {
      return;
    }
    remember(state, values);
    long bytes =
        throttles && state.writtenWeight > SMALL_WRITE_BYTES ? writeBytes(values, changed) : 0;
    state.throttledUntil = bytes > SMALL_WRITE_BYTES ? wall + bytes / BYTES_PER_MILLI : 0;
    output.write(
        new Profile(key, state.asOf, values, changed, eventAt, state.excluded),
        evaluator.failures());
  }

  /**
   * A row with a failed value is computed in full again, so that each write counts its failures.
   */
  private void resetTouched(KeyState state) {
    state.touched = evaluator.failures() == 0 ? 0 : KeyState.ALL_MEASURES;
  }

  private static BitSet changes(@Nullable Object[] before, @Nullable Object[] after) {
    BitSet changed = new BitSet(after.length);
    for (int i = 0; i < after.length; i++) {
      if (!Objects.equals(before[i], after[i])) {
        changed.set(i);
      }
    }
    return changed;
  }

  /** Estimates the size of the cells that a write stores. */
  private static long writeBytes(@Nullable Object[] values, @Nullable BitSet changed) {
    long bytes = 0;
    for (int i = 0; i < values.length; i++) {
      bytes += changed == null || changed.get(i) ? storedBytes(values[i]) : 0;
    }
    return bytes;
  }

  private static long storedBytes(@Nullable Object value) {
    if (value instanceof String text) {
      return text.length() + 3L; // With JSON's quotes and comma.
    } else if (value instanceof Collection<?> parts) {
      return parts.stream().mapToLong(RowEmitter::storedBytes).sum();
    } else if (value instanceof Map<?, ?> map) {
      return storedBytes(map.keySet()) + storedBytes(map.values());
    }
    return Long.BYTES;
  }

  private static void remember(KeyState state, @Nullable Object[] values) {
    state.written = values;
    state.writtenWeight = 0;
    for (Object value : values) {
      state.writtenWeight += weight(value);
    }
  }

  private static int weight(@Nullable Object value) {
    if (value == null || value instanceof Number) {
      return VALUE_WEIGHT / 2;
    } else if (value instanceof String text) {
      return 2 * VALUE_WEIGHT + text.length();
    } else if (value instanceof Collection<?> parts) {
      return VALUE_WEIGHT + parts.stream().mapToInt(part -> VALUE_WEIGHT + weight(part)).sum();
    } else if (value instanceof Map<?, ?> map) {
      return weight(map.keySet()) + weight(map.values());
    }
    return VALUE_WEIGHT;
  }
}
