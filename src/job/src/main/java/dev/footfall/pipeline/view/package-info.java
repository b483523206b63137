/**
 * Holds the operator that computes one view. It runs the engine's {@code ViewWindows} on Flink's
 * keyed state, watermarks, timers and checkpoints.
 *
 * <p>Every changed row is emitted before the next checkpoint barrier. Work that no event causes,
 * such as expiry, runs in short batches so that it delays neither events nor checkpoints.
 */
@NullMarked
package dev.footfall.pipeline.view;

import org.jspecify.annotations.NullMarked;
