package dev.footfall.batch.training;

import dev.footfall.time.TimeWindow;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.ToLongFunction;

/**
 * Finds the labels whose feature values would be incomplete, because a window reaches outside the
 * time that the events cover.
 */
final class LabelCoverage {
  private final List<InputColumn> columns;
  private final boolean namesInputs;
  private final long[] asOfTimes;

  LabelCoverage(TrainingView view, long[] asOfTimes) {
    columns = InputColumn.all(view.inputs());
    namesInputs = !view.stored();
    this.asOfTimes = asOfTimes;
    Arrays.sort(asOfTimes);
  }

  /** How many labels have a window that starts before this time. */
  long startingBefore(long time) {
    List<TimeWindow> bounded =
        columns.stream()
            .flatMap(column -> column.windows().stream())
            .filter(window -> !window.lower().isEmpty())
            .distinct()
            .toList();
    return Arrays.stream(asOfTimes)
        .filter(asOf -> bounded.stream().anyMatch(window -> window.start(asOf) < time))
        .count();
  }

  /**
   * Returns a message for each way in which the stored events fail to cover the labels.
   *
   * @param completeFrom gives, for a column, the first as-of time at which it lacks no event
   */
  List<String> problems(long storedUntil, ToLongFunction<InputColumn> completeFrom) {
    List<String> problems = new ArrayList<>();
    long later = Arrays.stream(asOfTimes).filter(asOf -> asOf > storedUntil).count();
    if (later > 0) {
      problems.add(
          "%,d labels lie in the future of the stored events, so all features would lack some. The last complete as_of is %s."
              .formatted(later, Instant.ofEpochMilli(storedUntil)));
    }
    for (InputColumn column : columns) {
      long from = completeFrom.applyAsLong(column);
      long earlier = Arrays.stream(asOfTimes).filter(asOf -> asOf < from).count();
      if (earlier > 0) {
        problems.add(
            "For %,d labels, %s reaches back to events or versions that are not stored, or lack a column that it reads. %s"
                .formatted(
                    earlier,
                    namesInputs ? column.name() + " of " + column.input() : column.name(),
                    from == TimeWindow.NEVER
                        ? "It has no lower time bound, so no as_of is complete."
                        : "Its first complete as_of is " + Instant.ofEpochMilli(from) + "."));
      }
    }
    return problems;
  }
}
