package dev.footfall.pipeline.deadletter;

import dev.footfall.event.Rejection;
import dev.footfall.pipeline.source.SourceRecord;

/**
 * A rejected record and the reason for its rejection, on the way to the dead-letter sink.
 *
 * @param history the record's rejections, of which this one is the last
 */
public record DeadLetter(
    SourceRecord.Received received, Rejection rejection, ResendHistory history) {}
