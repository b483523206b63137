/**
 * The window core, free of any engine: {@link dev.footfall.window.ViewWindows} keeps the measures
 * of one view for many keys.
 *
 * <p>A key's instant T never goes back and lies after all the events that it counts. In a stream,
 * an event that is dated after the wall clock waits until T has passed it. A key is
 * <em>settled</em> when its trees hold just what is in, or still to enter, its windows at T. Only
 * settled keys are stored, and each stored key has exactly one timer, at the next instant when one
 * of its values can change.
 */
@NullMarked
package dev.footfall.window;

import org.jspecify.annotations.NullMarked;
