package dev.footfall.store.meta;

/**
 * A streaming job's progress in one partition, which it records after each checkpoint. It is stored
 * as JSON.
 *
 * @param table the id of the event table, which is 0 in layout 1
 * @param offset the results of all records below this offset have reached HBase
 * @param clock the job's clock at the wall-clock time {@code clockAt}
 * @param currentAt the wall-clock time up to which records had been read
 */
public record Heartbeat(
    int table,
    String topic,
    int partition,
    long offset,
    long clock,
    long clockAt,
    long currentAt) {}
