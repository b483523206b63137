/**
 * The {@code footfall} command. Data goes to standard output as UTF-8, and messages to standard
 * error, both through picocli's writers. The exit status is 0, 1 for a failure, or 2 for misuse.
 */
@NullMarked
package dev.footfall.cli;

import org.jspecify.annotations.NullMarked;
