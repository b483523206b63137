/**
 * Runs a Flink format that the user's jars bring. Such a format is asked only for the table's
 * columns, so it gives no undeclared fields.
 */
@NullMarked
package dev.footfall.plugin;

import org.jspecify.annotations.NullMarked;
