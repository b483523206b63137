/**
 * Footfall in Flink's SQL client: the catalog, its tables and procedures, and the functions. What
 * is created there lives in the meta table, and the pipelines' own tables are described from it
 * anew for every statement. Public classes are public for Flink's sake.
 */
@NullMarked
package dev.footfall.catalog;

import org.jspecify.annotations.NullMarked;
