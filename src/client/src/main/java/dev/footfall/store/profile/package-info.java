/**
 * The format and the readers of the views' tables. A profile is one row of such a table, and holds
 * the features of one key.
 *
 * <p>Several pipelines can write to one row. Each feature has one owner, and each owner has its own
 * as-of time in the row. Readers ignore a cell that was written under an earlier definition of its
 * feature.
 */
@NullMarked
package dev.footfall.store.profile;

import org.jspecify.annotations.NullMarked;
