package dev.footfall.store;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A page for a reader.
 *
 * @param next the cursor of the next page; null at the end
 */
public record Slice<T>(List<T> items, @Nullable String next) {}
