package dev.footfall.time;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;

/**
 * Describes to people how a window expires: as slices of time, whose events leave together.
 *
 * @param step the width of a slice. The newest may be cut short by the window's end.
 * @param count the number of slices in the window
 * @param oldest the first few slices
 */
public record Slices(Step step, long count, List<Slice> oldest) {
  /** The event times from {@code from} up to {@code to}, and the time at which they expire. */
  public record Slice(long from, long to, long leaves) {}

  /**
   * Divides the window by the step of the bound that sets its start. The result is empty if the
   * window has no start, or if its start is exact, so that each event leaves by itself.
   */
  public static Optional<Slices> of(TimeWindow window, long asOf, int listed) {
    return window.lower().stream()
        .max(Comparator.comparingLong(bound -> bound.edge(asOf)))
        .filter(bound -> !bound.step().equals(Step.exact()))
        .map(bound -> by(bound, window, asOf, listed));
  }

  private static Slices by(Bound bound, TimeWindow window, long asOf, int listed) {
    Step step = bound.step();
    long start = window.start(asOf);
    long end = Math.min(asOf, window.end(asOf));
    long count = end <= start ? 0 : step.interval(bound.floor(end - 1)) - step.interval(start) + 1;
    List<Slice> oldest =
        LongStream.iterate(start, bound::next)
            .limit(Math.min(count, listed))
            .mapToObj(from -> new Slice(from, Math.min(end, bound.next(from)), window.leaves(from)))
            .toList();
    return new Slices(step, count, oldest);
  }
}
