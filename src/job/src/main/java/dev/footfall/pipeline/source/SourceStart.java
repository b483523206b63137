package dev.footfall.pipeline.source;

import java.io.Serializable;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Where a source reads.
 *
 * @param offsets where it begins with no state; a partition that is not here is read whole
 * @param origin the log that saved offsets must be of. Those of another are dropped
 * @param topicId the id that the topic must have; empty for any
 * @param pipeline the one whose history the job keeps, if it does
 * @param mayMiss whether it may pass over records that retention takes, as a query that only looks
 *     at them may
 */
public record SourceStart(
    Map<Integer, Long> offsets,
    String origin,
    String topicId,
    @Nullable String pipeline,
    boolean mayMiss)
    implements Serializable {}
