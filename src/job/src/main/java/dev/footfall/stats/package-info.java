/**
 * Describes each feature from a sample of its view's rows, and measures its drift from a baseline.
 * A sample holds users' keys and values, and never leaves this package. A {@link
 * dev.footfall.stats.Summary} outlives erasures, so it holds no key, no text and no extreme.
 */
@NullMarked
package dev.footfall.stats;

import org.jspecify.annotations.NullMarked;
