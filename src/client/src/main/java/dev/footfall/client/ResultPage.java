package dev.footfall.client;

import java.util.List;
import java.util.Optional;

/**
 * Some of a query's results.
 *
 * @param next the cursor that gives the following ones; empty at the end. A page may be short, or
 *     have nothing, and still have a next.
 */
public record ResultPage<T>(List<T> items, Optional<String> next) {}
