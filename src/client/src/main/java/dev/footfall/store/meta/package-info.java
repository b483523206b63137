/**
 * The meta table, which records the pipelines, the owner of each column, the histories of stored
 * events, the progress of jobs, and erasures. Because of it, readers need no definitions file.
 *
 * <p>Most records here are stored as JSON, and some are in savepoints too. Their component names,
 * and their public methods that Jackson takes for getters, are therefore a stored format. "Layout
 * 1" is the older version of the tables' format, which Footfall still reads.
 */
@NullMarked
package dev.footfall.store.meta;

import org.jspecify.annotations.NullMarked;
