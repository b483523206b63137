/**
 * Files of typed rows in CSV, JSON Lines and Parquet: reading labels and imports, and writing
 * results.
 */
@NullMarked
package dev.footfall.tabular;

import org.jspecify.annotations.NullMarked;
