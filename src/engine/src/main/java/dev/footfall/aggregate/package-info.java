/**
 * Implements the aggregate functions, which know nothing about keys or storage. To add one,
 * implement {@link dev.footfall.aggregate.MergeableAggregate} or {@link
 * dev.footfall.aggregate.MultisetAggregate}, and register it in {@link
 * dev.footfall.aggregate.AggregateFunction}.
 *
 * <p>An aggregate receives an event as its time and its arguments, which {@link
 * dev.footfall.value.ValueCodec} has written one after another. Only the sketches are approximate.
 * No other result depends on the order or grouping of the events, not even in a double's last bit.
 * The bytes of partial results are part of the savepoint format.
 */
@NullMarked
package dev.footfall.aggregate;

import org.jspecify.annotations.NullMarked;
