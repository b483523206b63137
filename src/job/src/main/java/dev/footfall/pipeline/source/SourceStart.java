package dev.footfall.pipeline.source;

import java.io.Serializable;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Tells the Kafka source where to start, and how to check that it is reading the right topic.
 *
 * @param offsets where to start if there is no saved state. A partition that is not listed is read
 *     from its earliest offset.
 * @param origin the origin that saved offsets must belong to. {@link OriginSerializer} drops
 *     offsets of any other origin.
 * @param topicId the Kafka id that the topic must have, or empty to accept any id
 * @param pipeline the pipeline whose history the job maintains, or null if the job stores no events
 * @param maySkipDeleted whether the source may skip unread records that retention deletes. This is
 *     true for a SQL query that only lists the events.
 */
public record SourceStart(
    Map<Integer, Long> offsets,
    String origin,
    String topicId,
    @Nullable String pipeline,
    boolean maySkipDeleted)
    implements Serializable {}
