package dev.footfall.store.hbase;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One page of the results of a client's query.
 *
 * @param next the continuation token of the next page; null if this is the last page
 */
public record QueryPage<T>(List<T> items, @Nullable String next) {}
