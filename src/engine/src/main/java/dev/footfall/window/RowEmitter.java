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
 * Decides what to write of a settled key: nothing, the cells that changed, or the whole row.
 *
 * <p>A lost attempt may have written values that its checkpoint does not know of, so each attempt
 * first writes a key whole. It does so again before the table's TTL can take an unchanged cell.
 */
final class RowEmitter {
  private static final int VALUE_WEIGHT = 24;

  private final int keyColumns;
  private final FeatureEvaluator derivation;
  private final long refreshMillis;
  private final ViewWindows.Output output;
  private long attempt = ThreadLocalRandom.current().nextLong() | 1;

  RowEmitter(
      View view, FeatureEvaluator derivation, long refreshMillis, ViewWindows.Output output) {
    this.keyColumns = view.keys().size();
    this.derivation = derivation;
    this.refreshMillis = refreshMillis;
    this.output = output;
  }

  /** Works out, for a key that has just been loaded, what this attempt last wrote of it. */
  void recall(KeyState state) {
    if (wroteWhole(state)) {
      remember(state, whole(state).values());
    }
  }

  /**
   * From now on, the features over these measures are NULL, and each key is written whole again.
   */
  void withhold(BitSet measures) {
    derivation.withhold(measures);
    attempt += 2;
  }

  boolean wroteWhole(KeyState state) {
    return state.wholeBy == attempt;
  }

  boolean isAging(KeyState state, long wall) {
    return wall - state.wholeAt >= refreshMillis;
  }

  Profile whole(KeyState state) {
    List<String> key = ViewKey.split(state.key(), keyColumns);
    return new Profile(key, state.asOf, derivation.values(state, key), null);
  }

  int failures() {
    return derivation.failures();
  }

  void gone(String key) {
    output.write(Profile.gone(ViewKey.split(key, keyColumns)), 0);
  }

  void write(KeyState state, long wall) {
    List<String> key = ViewKey.split(state.key(), keyColumns);
    @Nullable Object[] values = derivation.values(state, key);
    @Nullable Object[] before = state.written;
    BitSet changed =
        before == null || !wroteWhole(state) || isAging(state, wall)
            ? null
            : changes(before, values);
    long eventAt = state.eventAt;
    state.eventAt = Profile.NO_EVENT;
    boolean late = state.late;
    state.late = false;
    if (changed == null) {
      state.wholeBy = attempt;
      state.wholeAt = Math.max(state.wholeAt, wall);
    } else if (changed.isEmpty() && !late) {
      return;
    }
    remember(state, values);
    output.write(new Profile(key, state.asOf, values, changed, eventAt), derivation.failures());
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
