/**
 * Erases users from a namespace. {@link dev.footfall.erasure.Eraser} runs the steps, and the other
 * classes find where a user's id can appear: in the user's own rows and versions, in other users'
 * events and what they have joined, in other keys' features and in archives.
 *
 * <p>An erasure can be interrupted at any point and run again, because it records the remaining
 * work in the meta table before it deletes the events from which that work is derived. An id in the
 * state of another key cannot be deleted in place. Such a view is recorded as a {@link
 * dev.footfall.admin.Remnant} until it has been rebuilt.
 */
@NullMarked
package dev.footfall.erasure;

import org.jspecify.annotations.NullMarked;
