/**
 * Stores sorted maps from bytes to bytes as B+ trees, in a key-value store that has no range scans.
 * In the job, the store is one Flink {@code MapState} from page number to bytes. Many entries share
 * a page, which avoids a RocksDB operation for each slice and each timer.
 *
 * <p>The trees of one key form a {@link dev.footfall.window.page.PageSet}. Its <em>root</em> is one
 * byte array with a section for each tree, and a section holds that tree's top page. A tree that
 * outgrows its top page moves its entries to numbered pages, which are stored separately. In this
 * example, tree 0 is small, tree 1 is empty and tree 2 has two leaves:
 *
 * <pre>
 * root    [ tree 0: entries | tree 1: | tree 2: links to pages 1 and 2 ]
 * page 1  [ the first half of tree 2's entries ]
 * page 2  [ the second half of tree 2's entries ]
 * </pre>
 *
 * <p>A small key is therefore one stored value, and a change to a large key touches O(log n) pages.
 * The owner of a page set caches and stores its root, and {@link
 * dev.footfall.window.page.PageCache} caches and stores the numbered pages. Pages have the same
 * bytes in memory as in the store, so the cache knows its exact size and a miss decodes nothing.
 * {@code PageCursor} documents these bytes, which are part of the savepoint format.
 *
 * <p>{@link dev.footfall.window.page.TreeWriter} changes trees, and {@link
 * dev.footfall.window.page.TreeReader} reads them. An inner page can cache a {@link
 * dev.footfall.window.page.Summary} of each child, so that aggregating a long range of entries
 * reads few pages. Keys compare as unsigned bytes. Nothing here is thread-safe.
 */
@NullMarked
package dev.footfall.window.page;

import org.jspecify.annotations.NullMarked;
