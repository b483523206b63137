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

/** Says which labels would get values from windows that the events do not cover. */
final class LabelCoverage {
  private final View view;
  private final long[] instants;

  LabelCoverage(View view, long[] instants) {
    this.view = view;
    this.instants = instants;
    Arrays.sort(instants);
  }

  /** How many labels have a window that starts before this time. */
  long startingBefore(long time) {
    return Arrays.stream(instants)
        .filter(
            asOf ->
                view.measures().stream()
                    .map(Measure::window)
                    .anyMatch(window -> !window.lower().isEmpty() && window.start(asOf) < time))
        .count();
  }

  /**
   * What is wrong with the labels for stored events, each in a sentence.
   *
   * @param completeFrom by a measure's place, the first instant at which its window lacks nothing
   */
  List<String> faults(long storedUntil, IntToLongFunction completeFrom) {
    List<String> faults = new ArrayList<>();
    long later = Arrays.stream(instants).filter(asOf -> asOf > storedUntil).count();
    if (later > 0) {
      faults.add(
          "%,d labels lie in the future of the stored events, so all features would lack some. The last complete as_of is %s."
              .formatted(later, Instant.ofEpochMilli(storedUntil)));
    }
    for (Feature feature : view.features()) {
      long from =
          feature.measures().stream()
              .mapToLong(completeFrom::applyAsLong)
              .max()
              .orElse(Long.MIN_VALUE);
      long earlier = Arrays.stream(instants).filter(asOf -> asOf < from).count();
      if (earlier > 0) {
        faults.add(
            "For %,d labels, %s reaches back to events that are not stored, or lack a column that it reads. %s"
                .formatted(
                    earlier,
                    feature.qualifier(),
                    from == TimeWindow.NEVER
                        ? "It has no lower time bound, so no as_of is complete."
                        : "Its first complete as_of is " + Instant.ofEpochMilli(from) + "."));
      }
    }
    return faults;
  }
}
