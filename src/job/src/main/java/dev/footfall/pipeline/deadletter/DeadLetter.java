package dev.footfall.pipeline.deadletter;

import dev.footfall.event.Rejection;
import dev.footfall.pipeline.source.SourceRecord;

/** A rejected record, and why. The trail ends with this rejection. */
public record DeadLetter(
    SourceRecord.Received received, Rejection rejection, ResendHistory trail) {}
