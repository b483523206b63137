/**
 * The public API for reading features and events, which stays compatible from release to release.
 * Start with {@link dev.footfall.client.FootfallClient}, which needs only HBase: no definitions
 * file, Kafka or Flink. {@link dev.footfall.client.RequestClient} calls request views, and needs
 * only the HTTP server.
 *
 * <p>Queries are immutable and safe for use by many threads. Invalid input throws {@link
 * dev.footfall.FootfallException}. An outage or a missed deadline throws {@link
 * dev.footfall.UnavailableException}.
 */
@NullMarked
package dev.footfall.client;

import org.jspecify.annotations.NullMarked;
