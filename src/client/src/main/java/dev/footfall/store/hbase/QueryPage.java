package dev.footfall.store.hbase;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A page for a reader.
 *
 * @param next the cursor of the next page; null at the end
 */
public record QueryPage<T>(List<T> items, @Nullable String next) {}
