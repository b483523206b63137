/**
 * Provides Flink types and serializers for the records that pass between Footfall's operators, so
 * that no record falls back to Kryo.
 *
 * <p>These records are never kept in state, and the job does not use unaligned checkpoints, so a
 * {@link Codec}'s format may change between releases. {@link Texts} is the exception, because
 * operator state uses it too.
 */
@NullMarked
package dev.footfall.pipeline.wire;

import org.jspecify.annotations.NullMarked;
