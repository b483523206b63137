/**
 * Reads and writes local files in CSV, JSON Lines and Parquet, and reads Avro files. Nothing here
 * uses Flink, Kafka or HBase.
 *
 * <p>There are three entry points. {@code RecordFiles} reads files of events, whose columns the
 * event table declares. {@code InputTable} reads other tables, such as labels and imports, and
 * infers their columns from the data. {@code OutputTable} writes results.
 *
 * <p>The readers return a malformed row together with the reason, so that the caller can reject
 * that row and go on. They throw only if a whole file is unusable.
 */
@NullMarked
package dev.footfall.file;

import org.jspecify.annotations.NullMarked;
