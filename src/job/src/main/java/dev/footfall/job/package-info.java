/** Whole jobs: their graphs, their Flink configuration, and starting them on a cluster. */
@NullMarked
package dev.footfall.job;

import org.jspecify.annotations.NullMarked;
