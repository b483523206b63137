/**
 * Reads and writes Avro with Apache Avro's own encoders and decoders. A record is always read with
 * the schema that wrote it, so fields are found by name however the schema has evolved.
 *
 * <p>The job jar relocates Avro, so the command line can use only methods without Avro's types.
 */
@NullMarked
package dev.footfall.format.avro;

import org.jspecify.annotations.NullMarked;
