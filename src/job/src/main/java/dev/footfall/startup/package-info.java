/**
 * What happens before a job is submitted. {@link Preparation} is the entry point. It creates topics
 * and tables, decides at which offsets the job starts and which stored events precede them, and
 * records that in the pipeline's history.
 *
 * <p>The change to the history is first planned, then checked, and only then recorded. A start that
 * would lose data or count events twice is refused, unless the user has allowed it with {@code
 * --accept-loss} or {@code --start}.
 */
@NullMarked
package dev.footfall.startup;

import org.jspecify.annotations.NullMarked;
