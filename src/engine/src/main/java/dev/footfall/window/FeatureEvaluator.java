package dev.footfall.window;

import dev.footfall.feature.View;
import dev.footfall.schema.Expression;
import dev.footfall.schema.Expression.Evaluator;
import dev.footfall.value.Finite;
import dev.footfall.value.ValueText;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Computes a key's features from the results of its outermost aggregates, which are called measures
 * here. A feature is NULL if its expression throws, if it holds NaN or an infinity, or if one of
 * its measures does not fit its type or size limit. An instance is for one thread.
 */
final class FeatureEvaluator {
  private final View view;
  private final List<Evaluator> features;
  private final MeasureSet measures;
  private final @Nullable Presence presence;
  private final @Nullable Evaluator having;
  private final @Nullable Object[] row;
  private final BitSet failedMeasures = new BitSet();
  private final BitSet withheld = new BitSet();

  /** For each feature, the bits of the measures that it reads. */
  private final long[] featureBits;

  /** For each measure, the bits of all measures that share a feature with it. */
  private final long[] measureBits;

  private final boolean nested;
  private int failures;
  private boolean excluded;

  FeatureEvaluator(
      View view, MeasureSet measures, @Nullable Presence presence, ClassLoader userCode) {
    this.presence = presence;
    this.view = view;
    this.measures = measures;
    nested = !view.nesting().levels().isEmpty();
    Expression condition = view.having();
    having = condition == null ? null : condition.open(userCode);
    features = view.features().stream().map(feature -> feature.value().open(userCode)).toList();
    row = new Object[view.keys().size() + measures.size()];
    featureBits = new long[features.size()];
    measureBits = new long[measures.size()];
    for (int i = 0; i < featureBits.length; i++) {
      List<Integer> read = view.features().get(i).aggregates();
      for (int measure : read) {
        featureBits[i] |= measures.bit(measure);
      }
      for (int measure : read) {
        measureBits[measure] |= featureBits[i];
      }
    }
  }

  void withhold(BitSet someMeasures) {
    for (int i = 0; i < features.size(); i++) {
      withheld.set(i, view.features().get(i).measures().stream().anyMatch(someMeasures::get));
    }
  }

  /** Returns the feature values of a settled key. */
  @Nullable Object[] values(KeyState state, List<String> key) {
    return values(state, key, null);
  }

  /**
   * Returns the feature values of a settled key. If its {@code written} values are given and the
   * view has no HAVING, only the features that read a touched measure are computed. This is the
   * per-event path.
   */
  @Nullable Object[] values(
      KeyState state, List<String> key, @Nullable Object @Nullable [] written) {
    @Nullable Object[] earlier = having == null ? written : null;
    for (int i = 0; i < key.size(); i++) {
      row[i] = ValueText.parse(view.keys().get(i).type(), key.get(i));
    }
    failedMeasures.clear();
    for (int i = 0; i < measures.size(); i++) {
      if (earlier != null && (measureBits[i] & state.touched) == 0 && !(nested && i == 0)) {
        continue;
      }
      try {
        row[view.keys().size() + i] = measures.result(state, i);
      } catch (ArithmeticException pastLimit) {
        failedMeasures.set(i);
      }
    }
    failures = 0;
    @Nullable Object[] values = new Object[features.size()];
    boolean empty =
        nested && !failedMeasures.get(0) && Long.valueOf(0).equals(row[view.keys().size()]);
    excluded =
        empty
            || (presence != null && !presence.hasRow(state))
            || (having != null && !holds(having));
    for (int i = 0; i < values.length && !(excluded && having != null); i++) {
      if (earlier != null && (featureBits[i] & state.touched) == 0) {
        values[i] = earlier[i];
      } else if (!withheld.get(i)) {
        values[i] = value(i);
      }
    }
    return values;
  }

  /** Returns how many values of the last call to {@link #values} are NULL because they failed. */
  int failures() {
    return failures;
  }

  /** Whether the key of the last call to {@link #values} has no row. */
  boolean excluded() {
    return excluded;
  }

  /** A condition that cannot be computed does not hold, and counts as a failure. */
  private boolean holds(Evaluator condition) {
    failedMeasures.stream()
        .forEach(index -> row[view.keys().size() + index] = RowProjection.NO_RESULT);
    try {
      Object value = condition.evaluate(row);
      failures += value == RowProjection.NO_RESULT ? 1 : 0;
      return Boolean.TRUE.equals(value);
    } catch (RuntimeException | StackOverflowError thrownBySql) {
      failures++;
      return false;
    }
  }

  private @Nullable Object value(int feature) {
    if (!failedMeasures.isEmpty()
        && view.features().get(feature).aggregates().stream().anyMatch(failedMeasures::get)) {
      failures++;
      return null;
    }
    try {
      Object value = features.get(feature).evaluate(row);
      if (Finite.holds(value)) {
        return value;
      }
      failures++;
      return null;
    } catch (RuntimeException | StackOverflowError thrownBySql) {
      failures++;
      return null;
    }
  }
}
