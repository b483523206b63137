/**
 * The local stack: real Kafka, HBase and Flink servers as detached processes on loopback. All that
 * is known of them is kept in one home folder, so any command can find, start or stop them.
 */
@NullMarked
package dev.footfall.local;

import org.jspecify.annotations.NullMarked;
