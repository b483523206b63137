/**
 * Holds the operator that is keyed by user. It drops duplicates and the events of erased users, and
 * passes every other event to the event sink and to the views.
 *
 * <p>This is the only stage that looks for duplicates among the topic's records, so the stored
 * events and all views agree on which events were accepted.
 */
@NullMarked
package dev.footfall.pipeline.user;

import org.jspecify.annotations.NullMarked;
