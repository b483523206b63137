package dev.footfall.pipeline.runtime;

import dev.footfall.event.Event;

/**
 * An event to store.
 *
 * @param index whether to write its index row too
 */
public record EventWrite(Event event, boolean index) {}
