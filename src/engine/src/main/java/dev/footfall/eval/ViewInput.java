package dev.footfall.eval;

import dev.footfall.window.AggregateInput;

/**
 * What one row of an event contributes to a view. An event has several for one view if several of
 * its branches read the table, or one has an UNNEST.
 *
 * @param view the view's index in the definitions
 * @param branch the branch's index in the view
 */
public record ViewInput(int view, int branch, AggregateInput input) {}
