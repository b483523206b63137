package dev.footfall.pipeline.source;

/**
 * One partition among those of all the event tables.
 *
 * @param table the index of the table in the definitions
 * @param partition its number in the table's log
 */
public record LogPartition(int table, int partition) {}
