/** The read API. It needs HBase alone: no definitions file, no Kafka and no Flink. */
@NullMarked
package dev.footfall.client;

import org.jspecify.annotations.NullMarked;
