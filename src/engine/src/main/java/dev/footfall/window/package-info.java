/**
 * Keeps the windows of one view for many keys, without depending on Flink. Start with {@link
 * dev.footfall.window.ViewWindows}, which the streaming job, the batch jobs and the test driver all
 * use.
 *
 * <h2>Data flow</h2>
 *
 * <p>{@link dev.footfall.window.Projection} turns an event into an {@link
 * dev.footfall.window.AggregateInput} before the shuffle. {@code ViewWindows} adds it to each
 * <em>measure</em> (one aggregate over one window) of the event's key. {@code FeatureEvaluator}
 * computes the features from the measures, and {@code RowEmitter} decides which of them to write.
 *
 * <h2>State</h2>
 *
 * <p>All state is in the B+ trees of {@link dev.footfall.window.page}. Events are grouped by
 * <em>slice</em>: a span of time whose events all enter and leave the window together.
 *
 * <pre>
 * Owner       Class           Tree key                   Tree value
 * key         MergeableState  slice                      partial result
 * key         MultisetState   slice, item                the item's accumulator in that slice
 * key         ItemIndex       item                       the item's accumulator in the window
 * key         ItemIndex       negated count, item        nothing
 * key         EarlyEvents     event time, serial number  the event's arguments
 * key group   Timers          due time, serial number    key
 * </pre>
 *
 * <p>A view with inner groups or ranked rows also has the trees of {@code InnerGroups} and {@code
 * NewestRows}. Start with {@code Aggregation} for those. A view that groups a keyed table once has
 * those of {@code Presence}.
 *
 * <h2>The life of a key</h2>
 *
 * <p>Each key has an <em>as-of time</em>, which never goes back and is later than every event that
 * the key counts. In a stream, an event that is dated after the wall clock is an <em>early
 * event</em>, and waits until the as-of time has passed it.
 *
 * <p>A {@link dev.footfall.window.RowChange} takes a keyed table's old row out and adds the new
 * one. It moves the as-of time, and waits, as an event at its version time would. The rows' own
 * times only place them in the windows.
 *
 * <p>An event makes its key <em>pending</em>. To <em>settle</em> a key is to apply its buffered
 * events and move its windows to its as-of time. Its trees then hold only what is in its windows or
 * has yet to enter them. Only settled keys are stored. Each stored key has a timer, set to the next
 * time at which one of its values can change, when the key is settled again. A live run drops a key
 * whose trees are empty, after writing its row one last time.
 */
@NullMarked
package dev.footfall.window;

import org.jspecify.annotations.NullMarked;
