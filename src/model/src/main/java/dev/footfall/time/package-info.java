/**
 * Defines the time rules: durations, steps, and which event times a window covers at a given as-of
 * time. All instants are epoch milliseconds. A window's edges never move back as the as-of time
 * advances, so an event that has expired never returns.
 */
@NullMarked
package dev.footfall.time;

import org.jspecify.annotations.NullMarked;
