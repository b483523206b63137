/**
 * Compiles a definitions file. Flink parses, validates and types it, and generates the code of
 * every scalar expression; this package only takes each view apart, into expressions over an event,
 * aggregates over windows, and expressions over those aggregates. Nothing that it returns refers to
 * the parser or the planner.
 */
@NullMarked
package dev.footfall.sql;

import org.jspecify.annotations.NullMarked;
