/**
 * Sorted maps of bytes, kept in a key-value store that has no range scans.
 *
 * <p>Each key owns a {@link dev.footfall.window.page.Book}: one root sheet that holds the top page
 * of all its trees, and numbered pages for those that outgrow it. A small key is therefore one
 * stored value, and a change to a large one touches O(log n) pages. Pages have the same bytes in
 * memory as in the store, so the cache is bounded exactly and a miss decodes nothing.
 */
@NullMarked
package dev.footfall.window.page;

import org.jspecify.annotations.NullMarked;
