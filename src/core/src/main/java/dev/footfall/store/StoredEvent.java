package dev.footfall.store;

import dev.footfall.event.Event;

/** An event read back, with the types that its values had when it was stored. */
public record StoredEvent(Event event, EventSchema schema) {}
