/**
 * Settings as plain text pairs. Keys under {@code footfall.} are ours, and each package declares
 * its own; {@code kafka.} and {@code hbase.} keys go to those clients; all others are Flink's.
 */
@NullMarked
package dev.footfall.config;

import org.jspecify.annotations.NullMarked;
