/**
 * Writes a sample of the answered requests to a Kafka topic, and reads them back. Nothing that
 * happens to Kafka reaches a request: what cannot be written is dropped and counted.
 */
@NullMarked
package dev.footfall.serving.log;

import org.jspecify.annotations.NullMarked;
