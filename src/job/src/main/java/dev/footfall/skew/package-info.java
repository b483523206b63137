/**
 * Works logged requests out again from the stored events and versions, for {@code footfall skew}.
 *
 * <p>A served value is <em>stale</em> if it differs from the value at the request's time, but is
 * what the query gave over changes that the job could have had. It is <em>wrong</em> only once
 * every such state has been ruled out. Anything else is not judged, for a stated reason.
 */
@NullMarked
package dev.footfall.skew;

import org.jspecify.annotations.NullMarked;
