package dev.footfall.sql;

import java.time.ZoneId;

/** What all the views of one file are compiled with. */
record CompileContext(
    ZoneId zone, Planner planner, ExpressionCompiler eventRow, Warnings warnings) {}
