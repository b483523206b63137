/**
 * Drafts a first definitions file from a sample of events.
 *
 * <p>{@code InputSampler} or {@code TopicSampler} takes a bounded {@code Sample}. {@code Draft}
 * guesses the table and a view from it, and {@code Trial} compiles that text and decodes the sample
 * with it. Every guess tries the values with the parsers that the job uses.
 *
 * <p>The draft and all messages hold the names of fields, but no value from the sample, except
 * event types that are in {@code Vocabulary}.
 */
@NullMarked
package dev.footfall.init;

import org.jspecify.annotations.NullMarked;
