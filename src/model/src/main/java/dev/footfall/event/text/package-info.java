/**
 * Parses single values, such as numbers and times, from text. {@link
 * dev.footfall.event.text.ScalarParser} is the entry point, and {@link
 * dev.footfall.event.text.EventOptions} reads the table options that control it. The parsers never
 * guess: they reject an ambiguous value such as {@code 1,234} or {@code 01/02/2024}, and the
 * message names the option that resolves it.
 */
@NullMarked
package dev.footfall.event.text;

import org.jspecify.annotations.NullMarked;
