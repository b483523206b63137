package dev.footfall.batch;

import dev.footfall.file.Location;
import dev.footfall.schema.EventTable;
import java.io.Serializable;

/** A file or folder of one event table's records. */
public record TableInput(EventTable table, Location path) implements Serializable {}
