package dev.footfall.store.meta;

/**
 * What a streaming job says of one partition after each checkpoint.
 *
 * @param offset HBase has all that the records below it brought
 * @param clock the job's clock at the wall time {@code clockAt}
 * @param currentAt the wall time up to which records had been read
 */
public record Heartbeat(
    String topic, int partition, long offset, long clock, long clockAt, long currentAt) {}
