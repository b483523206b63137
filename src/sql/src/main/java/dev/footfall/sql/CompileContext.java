package dev.footfall.sql;

import java.time.ZoneId;

/** Holds what the views of one definitions file share while they are compiled. */
record CompileContext(ZoneId zone, Planner planner, Warnings warnings) {}
