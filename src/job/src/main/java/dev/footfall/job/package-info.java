/**
 * Contains the entry points that assemble complete Flink jobs, and reads their arguments and
 * settings files. {@link FootfallJob} is the streaming job, and {@link ComputeJob} computes one
 * view over local files. Both run the same operators.
 */
@NullMarked
package dev.footfall.job;

import org.jspecify.annotations.NullMarked;
