package dev.footfall.sql;

import java.time.ZoneId;

/** What all the views of one file are compiled with. */
record Session(ZoneId zone, Planner planner, Scalars eventRow, Warnings warnings) {}
