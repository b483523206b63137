/**
 * What commands do to the mirror: they report its state, read what it would serve, and remove rows
 * from it. They never write a value, which only the job does.
 *
 * <p>Behind an open gate, a missing key can mean that HBase has no row. A current row is therefore
 * removed only if HBase lacks it, or together with its shard's gate and state.
 */
@NullMarked
package dev.footfall.mirror.admin;

import org.jspecify.annotations.NullMarked;
