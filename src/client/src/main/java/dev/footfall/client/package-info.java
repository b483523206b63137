/**
 * The read API, for programs to keep using from release to release. It needs HBase alone: no
 * definitions file, no Kafka and no Flink. Its queries are immutable and safe for use by many
 * threads. A mistake throws {@link dev.footfall.FootfallException}, and a failure of HBase or a
 * missed deadline {@link dev.footfall.UnavailableException}.
 */
@NullMarked
package dev.footfall.client;

import org.jspecify.annotations.NullMarked;
