/** Flink types for the records between our operators, with no Kryo. None is kept in state. */
@NullMarked
package dev.footfall.pipeline.wire;

import org.jspecify.annotations.NullMarked;
