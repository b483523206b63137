/**
 * The time rules: lengths, steps, and the edges of a window at an instant. Instants are epoch
 * milliseconds. No edge ever moves back as the instant grows.
 */
@NullMarked
package dev.footfall.time;

import org.jspecify.annotations.NullMarked;
