/**
 * Creates, inspects, scans and publishes to Footfall's Kafka topics, and defines the headers of
 * their records.
 *
 * <p>Publishing never drops a record silently. If a record cannot be published as it is, it is
 * published with a header that marks it as rejected, so that the job still counts it.
 */
@NullMarked
package dev.footfall.pipeline.topic;

import org.jspecify.annotations.NullMarked;
