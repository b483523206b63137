/**
 * Opens the HBase tables of a namespace. {@link dev.footfall.store.Store} is the entry point, and
 * the subpackages hold the format and the readers of each table.
 *
 * <p>Every byte layout in these packages is a stored format, which docs/reference/tables.md
 * describes. Nothing here uses Flink. The code that creates tables and batches writes is in the job
 * module.
 */
@NullMarked
package dev.footfall.store;

import org.jspecify.annotations.NullMarked;
