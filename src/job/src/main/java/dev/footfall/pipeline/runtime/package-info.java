/**
 * Holds what the job's operators share: how the job runs ({@code JobRole}, {@code StartPosition}
 * and {@code RunMode}), the records that pass between operators and their codecs, the record
 * counts, and the access to HBase ({@code JobMetadata}).
 *
 * <p>The codecs' bytes travel only between running tasks. They are never stored, so they may change
 * in any release.
 */
@NullMarked
package dev.footfall.pipeline.runtime;

import org.jspecify.annotations.NullMarked;
