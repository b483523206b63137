package dev.footfall.pipeline.intake;

import dev.footfall.event.Rejection;
import dev.footfall.pipeline.source.Delivery;
import dev.footfall.pipeline.topic.Trail;

/** A rejected record, and why. The trail ends with this rejection. */
public record DeadLetter(Delivery.Received received, Rejection rejection, Trail trail) {}
