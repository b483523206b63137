package dev.footfall.store.event;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One user's events with {@code from <= time < to}.
 *
 * @param types empty for all
 * @param cursor where the last page ended
 */
public record EventQuery(
    String user, long from, long to, Set<String> types, @Nullable String cursor) {}
