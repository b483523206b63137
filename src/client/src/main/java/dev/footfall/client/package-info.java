/**
 * The public API for reading features and events, which stays compatible from release to release.
 * Start with {@link dev.footfall.client.FootfallClient}.
 *
 * <p>The client needs only HBase: no definitions file, Kafka or Flink. Its queries are immutable
 * and safe for use by many threads. Invalid input throws {@link dev.footfall.FootfallException}. An
 * HBase failure or a missed deadline throws {@link dev.footfall.UnavailableException}.
 */
@NullMarked
package dev.footfall.client;

import org.jspecify.annotations.NullMarked;
