package dev.footfall.feature;

import dev.footfall.aggregate.AggregateCall;
import dev.footfall.time.TimeWindow;
import java.io.Serializable;

/**
 * One aggregate over one window. State is kept for each measure, and several features may share
 * one. Each {@link Branch} says what its events contribute.
 *
 * @param window the time bounds of the FILTER and of the view's WHERE
 * @param fingerprint the name of the measure's state, which is unique in its view
 */
public record Measure(AggregateCall call, TimeWindow window, String fingerprint)
    implements Serializable {}
