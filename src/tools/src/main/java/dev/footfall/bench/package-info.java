/**
 * The benchmark. Its sides take turns on one Flink cluster inside this process, against real Kafka
 * and HBase servers, and only ratios within one run are compared.
 */
@NullMarked
package dev.footfall.bench;

import org.jspecify.annotations.NullMarked;
