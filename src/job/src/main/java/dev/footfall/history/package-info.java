/**
 * Reads a pipeline's stored events back from HBase, so that features can be computed from them
 * again.
 *
 * <p>{@link dev.footfall.history.HistoryResolver} decides which stored events belong to a
 * definitions file. {@link dev.footfall.history.EventHistory} is the only reader of those events
 * for computing features, so fills, {@code verify}, {@code explain} and training sets all apply the
 * same rules for duplicates, erasures and changed definitions.
 */
@NullMarked
package dev.footfall.history;

import org.jspecify.annotations.NullMarked;
