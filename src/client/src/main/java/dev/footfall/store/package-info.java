/**
 * The HBase tables: their schema, row keys, cells, catalog, and batched writes with leased
 * timestamps. Every byte layout here is a stored format, described in docs/reference/tables.md.
 * Nothing here uses Flink.
 */
@NullMarked
package dev.footfall.store;

import org.jspecify.annotations.NullMarked;
