package dev.footfall.event;

import java.util.List;

/** The events of a record that holds an array of them, in their order. There may be none. */
public record EventRows(List<EventRow> rows) implements Decoded {}
