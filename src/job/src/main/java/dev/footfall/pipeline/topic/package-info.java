/**
 * The event table's Kafka topic: creating it, publishing to it, and the form of its records. A
 * record that cannot be published as it is goes marked as rejected, so every record is counted.
 */
@NullMarked
package dev.footfall.pipeline.topic;

import org.jspecify.annotations.NullMarked;
