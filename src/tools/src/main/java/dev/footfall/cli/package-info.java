/**
 * The {@code footfall} command line. A command parses its options, calls the code that does the
 * work, and prints the result. Operations of several steps are in {@code dev.footfall.lifecycle}.
 *
 * <p>Data goes to standard output as UTF-8, and messages go to standard error, both through
 * picocli's writers. The exit status is 0 for success, 1 for a failure, and 2 for invalid usage.
 */
@NullMarked
package dev.footfall.cli;

import org.jspecify.annotations.NullMarked;
