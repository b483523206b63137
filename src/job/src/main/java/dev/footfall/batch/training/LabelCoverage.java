package dev.footfall.batch.training;

import dev.footfall.feature.Feature;
import dev.footfall.feature.Measure;
import dev.footfall.feature.View;
import dev.footfall.time.TimeWindow;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntToLongFunction;

/**
 * Finds the labels whose feature values would be incomplete, because a window reaches outside the
 * time that the events cover.
 */
final class LabelCoverage {
  private final View view;
  private final long[] asOfTimes;

  LabelCoverage(View view, long[] asOfTimes) {
    this.view = view;
    this.asOfTimes = asOfTimes;
    Arrays.sort(asOfTimes);
  }

  /** How many labels have a window that starts before this time. */
  long startingBefore(long time) {
    return Arrays.stream(asOfTimes)
        .filter(
            asOf ->
                view.measures().stream()
                    .map(Measure::window)
                    .anyMatch(window -> !window.lower().isEmpty() && window.start(asOf) < time))
        .count();
  }

  /**
   * Returns a message for each way in which the stored events fail to cover the labels.
   *
   * @param completeFrom gives, for a measure's index, the first as-of time at which its window
   *     lacks no event
   */
  List<String> problems(long storedUntil, IntToLongFunction completeFrom) {
    List<String> problems = new ArrayList<>();
    long later = Arrays.stream(asOfTimes).filter(asOf -> asOf > storedUntil).count();
    if (later > 0) {
      problems.add(
          "%,d labels lie in the future of the stored events, so all features would lack some. The last complete as_of is %s."
              .formatted(later, Instant.ofEpochMilli(storedUntil)));
    }
    for (Feature feature : view.features()) {
      long from =
          feature.measures().stream()
              .mapToLong(completeFrom::applyAsLong)
              .max()
              .orElse(Long.MIN_VALUE);
      long earlier = Arrays.stream(asOfTimes).filter(asOf -> asOf < from).count();
      if (earlier > 0) {
        problems.add(
            "For %,d labels, %s reaches back to events or versions that are not stored, or lack a column that it reads. %s"
                .formatted(
                    earlier,
                    feature.qualifier(),
                    from == TimeWindow.NEVER
                        ? "It has no lower time bound, so no as_of is complete."
                        : "Its first complete as_of is " + Instant.ofEpochMilli(from) + "."));
      }
    }
    return problems;
  }
}
