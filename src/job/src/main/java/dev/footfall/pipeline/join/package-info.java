/**
 * Joins events to keyed tables as of their time. No event ever waits here: the source holds it back
 * until the versions that it must see are in this state. A checkpoint therefore has no event that
 * is read but not yet stored.
 */
@NullMarked
package dev.footfall.pipeline.join;

import org.jspecify.annotations.NullMarked;
