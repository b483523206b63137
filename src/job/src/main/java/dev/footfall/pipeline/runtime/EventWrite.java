package dev.footfall.pipeline.runtime;

import dev.footfall.event.Event;

/**
 * An accepted event for the event sink to store.
 *
 * @param table the index of its event table in the definitions
 * @param index whether the sink must also write the event's index row
 */
public record EventWrite(int table, Event event, boolean index) {}
