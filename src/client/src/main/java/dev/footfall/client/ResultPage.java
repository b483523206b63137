package dev.footfall.client;

import java.util.List;
import java.util.Optional;

/**
 * One page of a query's results.
 *
 * @param items the results on this page
 * @param next the cursor with which the query reads the next page, or empty if this is the last
 *     page. A page can be short, or even empty, and still have a next page.
 */
public record ResultPage<T>(List<T> items, Optional<String> next) {}
