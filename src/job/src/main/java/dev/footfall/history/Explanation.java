package dev.footfall.history;

import dev.footfall.feature.Feature;
import dev.footfall.feature.Measure;
import dev.footfall.feature.View;
import dev.footfall.store.event.StoredEvent;
import dev.footfall.store.meta.Readiness;
import dev.footfall.window.InnerRows;
import java.time.ZoneId;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A feature's stored value, the value recomputed from stored events, and the events behind it.
 *
 * @param asOf the row's as-of time, or the current time if the key has no row
 * @param recomputed null if the events were not read
 */
public record Explanation(
    View view,
    Feature feature,
    List<String> key,
    ZoneId zone,
    long asOf,
    Stored stored,
    @Nullable Recomputed recomputed) {

  /**
   * What the view's table has.
   *
   * @param value the feature's value over no events if the key has no row
   * @param incomplete set only if the value lacks some events
   */
  public record Stored(boolean hasRow, @Nullable Object value, @Nullable Readiness incomplete) {}

  /**
   * What the stored events give, with an entry for each of the feature's measures. {@code rows} is
   * null unless the view groups or ranks below its last GROUP BY.
   */
  public record Recomputed(
      @Nullable Object value, List<Counted> measures, @Nullable InnerRows rows) {}

  /** The number of stored events that contribute to a measure, and the newest few of them. */
  public record Counted(long events, List<StoredEvent> newest) {}

  /**
   * One of the feature's measures, over the event times from {@code from} up to {@code to}.
   *
   * @param from null if the window has no start
   * @param counted null if the events were not read
   */
  public record Part(Measure measure, @Nullable Long from, long to, @Nullable Counted counted) {}

  public List<Part> parts() {
    return IntStream.range(0, feature.measures().size()).mapToObj(this::part).toList();
  }

  private Part part(int index) {
    Measure measure = view.measures().get(feature.measures().get(index));
    long start = measure.window().start(asOf);
    return new Part(
        measure,
        start == Long.MIN_VALUE ? null : start,
        Math.min(asOf, measure.window().end(asOf)),
        recomputed == null ? null : recomputed.measures().get(index));
  }
}
