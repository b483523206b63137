package dev.footfall.window;

import dev.footfall.feature.View;
import dev.footfall.schema.Expression.Evaluator;
import dev.footfall.value.ValueText;
import java.util.BitSet;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Computes a key's features from the results of its measures. A feature is NULL if its expression
 * throws, if it holds NaN or an infinity, or if one of its measures does not fit its type or size
 * limit. An instance is for one thread.
 */
final class FeatureEvaluator {
  private final View view;
  private final List<Evaluator> features;
  private final List<MeasureState> measures;
  private final @Nullable Object[] row;
  private final BitSet failedMeasures = new BitSet();
  private final BitSet withheld = new BitSet();

  /** For each feature, the bits of the measures that it reads. */
  private final long[] featureBits;

  /** For each measure, the bits of all measures that share a feature with it. */
  private final long[] measureBits;

  private int failures;

  FeatureEvaluator(View view, List<MeasureState> measures, ClassLoader userCode) {
    this.view = view;
    this.measures = measures;
    features = view.features().stream().map(feature -> feature.value().open(userCode)).toList();
    row = new Object[view.keys().size() + measures.size()];
    featureBits = new long[features.size()];
    measureBits = new long[measures.size()];
    for (int i = 0; i < featureBits.length; i++) {
      List<Integer> read = view.features().get(i).measures();
      for (int measure : read) {
        featureBits[i] |= measures.get(measure).bit;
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
   * Returns the feature values of a settled key. If its {@code earlier} values are given, only the
   * features that read a touched measure are computed. This is the per-event path.
   */
  @Nullable Object[] values(
      KeyState state, List<String> key, @Nullable Object @Nullable [] earlier) {
    for (int i = 0; i < key.size(); i++) {
      row[i] = ValueText.parse(view.keys().get(i).type(), key.get(i));
    }
    failedMeasures.clear();
    for (int i = 0; i < measures.size(); i++) {
      if (earlier != null && (measureBits[i] & state.touched) == 0) {
        continue;
      }
      try {
        row[view.keys().size() + i] = measures.get(i).result(state);
      } catch (ArithmeticException pastLimit) {
        failedMeasures.set(i);
      }
    }
    failures = 0;
    @Nullable Object[] values = new Object[features.size()];
    for (int i = 0; i < values.length; i++) {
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

  private @Nullable Object value(int feature) {
    if (!failedMeasures.isEmpty()
        && view.features().get(feature).measures().stream().anyMatch(failedMeasures::get)) {
      failures++;
      return null;
    }
    try {
      Object value = features.get(feature).evaluate(row);
      if (isFinite(value)) {
        return value;
      }
      failures++;
      return null;
    } catch (RuntimeException | StackOverflowError thrownBySql) {
      failures++;
      return null;
    }
  }

  private static boolean isFinite(@Nullable Object value) {
    if (value instanceof Double || value instanceof Float) {
      return Double.isFinite(((Number) value).doubleValue());
    } else if (value instanceof List<?> items) {
      return allFinite(items);
    }
    return !(value instanceof Map<?, ?> map) || allFinite(map.values());
  }

  private static boolean allFinite(Collection<?> values) {
    for (Object value : values) {
      if (!isFinite(value)) {
        return false;
      }
    }
    return true;
  }
}
