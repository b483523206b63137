package dev.footfall.pipeline;

import java.io.Serializable;
import java.util.Map;

/**
 * What a graph has to do with the tables.
 *
 * @param ownsViews whether its views are installed and stored
 * @param storesEvents if not, {@link FeatureGraph#events} is empty
 * @param start by partition, the offset at which a job with no state begins. The events below it
 *     come from the event table.
 */
public record Footing(boolean ownsViews, boolean storesEvents, Map<Integer, Long> start)
    implements Serializable {
  public static final Footing NO_TABLES = new Footing(false, false, Map.of());
}
