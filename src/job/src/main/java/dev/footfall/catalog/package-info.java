/**
 * Makes Footfall available in Flink's SQL client, through a catalog with its tables and procedures,
 * and a module of functions.
 *
 * <p>The views, tables and functions that users create in the catalog are stored in the meta table.
 * The tables that belong to pipelines are not stored as catalog objects: their descriptions are
 * derived from the meta table for every statement. Most public classes here are public only because
 * Flink loads or calls them.
 */
@NullMarked
package dev.footfall.catalog;

import org.jspecify.annotations.NullMarked;
