package dev.footfall.history;

import dev.footfall.feature.Feature;
import dev.footfall.feature.Measure;
import dev.footfall.store.event.StoredEvent;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A feature's stored value, the value recomputed from stored events, and the events behind it.
 *
 * @param hasRow whether the key has a row; if not, {@code stored} is the feature's value over no
 *     events and {@code asOf} is the current time
 */
public record Explanation(
    Feature feature,
    ZoneId zone,
    long asOf,
    boolean hasRow,
    @Nullable Object stored,
    @Nullable Object recomputed,
    List<Part> parts) {

  /**
   * One of the feature's measures.
   *
   * @param events the number of stored events that contribute to the measure
   * @param newest the newest few of those events
   */
  public record Part(Measure measure, long events, List<StoredEvent> newest) {}
}
