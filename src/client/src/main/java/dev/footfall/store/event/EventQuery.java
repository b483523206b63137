package dev.footfall.store.event;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A query for one user's events with {@code from <= time < to}.
 *
 * @param types the event types to return; empty for all types
 * @param cursor the continuation token of the previous page; null for the first page
 */
public record EventQuery(
    String user, long from, long to, Set<String> types, @Nullable String cursor) {}
