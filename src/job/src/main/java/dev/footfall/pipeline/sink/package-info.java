/**
 * The Flink sinks that write to HBase. They hold no state: a checkpoint completes only when every
 * earlier write is acknowledged, and writing a row again is harmless.
 */
@NullMarked
package dev.footfall.pipeline.sink;

import org.jspecify.annotations.NullMarked;
