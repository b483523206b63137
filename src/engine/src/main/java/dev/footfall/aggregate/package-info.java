/**
 * The algebra. An aggregate sees an event as its time and its arguments, written one after another
 * by {@link dev.footfall.value.ValueCodec}. No result depends on the order or grouping of the
 * events, not even in a double's last bit; sketches alone are approximate. Partial results are part
 * of the savepoint format.
 */
@NullMarked
package dev.footfall.aggregate;

import org.jspecify.annotations.NullMarked;
