/**
 * Holds the keyed state of tables whose rows change. It is kept by key group, so that a task can go
 * through all of its rows, and a table may be far larger than the heap.
 */
@NullMarked
package dev.footfall.pipeline.state;

import org.jspecify.annotations.NullMarked;
