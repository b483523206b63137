/**
 * The local stack, which runs real Kafka, HBase and Flink servers as detached processes on
 * loopback, and Redis if asked. Everything about the servers is kept in one home folder, so any
 * command can find, start or stop them.
 */
@NullMarked
package dev.footfall.local;

import org.jspecify.annotations.NullMarked;
