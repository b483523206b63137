package dev.footfall.history;

import dev.footfall.feature.Feature;
import dev.footfall.feature.Measure;
import dev.footfall.feature.View;
import dev.footfall.schema.Column;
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
 * @param asOf the row's as-of time, or the current time if the key has no row. It is moved past any
 *     later change of a keyed table that left the row as it was.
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

  /**
   * The number of stored events and rows that contribute to a measure, and the newest few of them.
   */
  public record Counted(long events, List<Listed> newest) {}

  /** An event with what it saw through the view's joins, or the version of a keyed table's row. */
  public record Listed(StoredEvent event, List<Seen> joined) {}

  /**
   * A joined value, named {@code table.column}. A join that found no row gives a NULL that is named
   * after its table.
   */
  public record Seen(Column column, @Nullable Object value) {}

  /**
   * One of the feature's measures, over the event times from {@code from} up to {@code to}.
   *
   * @param from null if the window has no start
   * @param to null if the window has no end, since a keyed table's rows may be dated after the
   *     as-of time
   * @param overRows whether a keyed table's rows count in it
   * @param counted null if the events were not read
   */
  public record Part(
      Measure measure,
      @Nullable Long from,
      @Nullable Long to,
      boolean overRows,
      @Nullable Counted counted) {}

  public List<Part> parts() {
    return IntStream.range(0, feature.measures().size()).mapToObj(this::part).toList();
  }

  private Part part(int index) {
    Measure measure = view.measures().get(feature.measures().get(index));
    long start = measure.window().start(asOf);
    boolean overRows = view.retracts(feature.measures().get(index));
    long end = Math.min(overRows ? Long.MAX_VALUE : asOf, measure.window().end(asOf));
    return new Part(
        measure,
        start == Long.MIN_VALUE ? null : start,
        end == Long.MAX_VALUE ? null : end,
        overRows,
        recomputed == null ? null : recomputed.measures().get(index));
  }
}
