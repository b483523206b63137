/**
 * Holds settings as pairs of texts. Keys that start with {@code footfall.} are Footfall's own, and
 * each is declared by the package that uses it. Keys that start with {@code kafka.} or {@code
 * hbase.} go to those clients, and all others go to Flink.
 */
@NullMarked
package dev.footfall.config;

import org.jspecify.annotations.NullMarked;
