package dev.footfall.pipeline.runtime;

import dev.footfall.event.Event;

/**
 * An accepted event for the event sink to store.
 *
 * @param index whether the sink must also write the event's index row
 */
public record EventWrite(Event event, boolean index) {}
