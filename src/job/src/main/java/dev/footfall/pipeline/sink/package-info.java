/**
 * Contains the Flink sinks that write events and profiles to HBase.
 *
 * <p>The sinks hold no state. A checkpoint completes only when HBase has acknowledged every earlier
 * write, and writing a row again during a replay is harmless.
 */
@NullMarked
package dev.footfall.pipeline.sink;

import org.jspecify.annotations.NullMarked;
