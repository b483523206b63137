/**
 * Turns records into typed event rows, and files into records. Every record becomes either a row or
 * a rejection with a reason: nothing is dropped, and an ambiguous value is never guessed at.
 */
@NullMarked
package dev.footfall.event;

import org.jspecify.annotations.NullMarked;
