package dev.footfall.history;

import dev.footfall.feature.Feature;
import dev.footfall.feature.Measure;
import dev.footfall.store.event.StoredEvent;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Why a key's feature has its value.
 *
 * @param hasRow if not, the stored value is the one over no events, and the instant is now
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
   * One of the feature's aggregates.
   *
   * @param events how many stored events count
   * @param newest the first few of them
   */
  public record Part(Measure measure, long events, List<StoredEvent> newest) {}
}
