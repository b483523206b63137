package dev.footfall.sql;

import java.time.ZoneId;

/**
 * Holds what the views of one definitions file share while they are compiled.
 *
 * @param eventRow compiles expressions over the event table's columns
 */
record CompileContext(
    ZoneId zone, Planner planner, ExpressionCompiler eventRow, Warnings warnings) {}
