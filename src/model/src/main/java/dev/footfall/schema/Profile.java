package dev.footfall.schema;

import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One row of a view: a key's feature values at an as-of time. Its contents must not be changed
 * after it is created.
 *
 * @param key the key columns, as {@code ValueText} formats them
 * @param values one value for each of the view's features
 * @param changed the features that differ from the key's previous profile, or null if the row must
 *     be written in full
 * @param eventAt the wall-clock arrival time of the oldest event since the previous profile, or
 *     {@link #NO_EVENT}
 * @param excluded whether the view's query returns no row for the key, because of a HAVING or
 *     because it has no inner rows. The values are then those of a missing row.
 */
@SuppressWarnings("ArrayRecordComponent")
public record Profile(
    List<String> key,
    long asOf,
    @Nullable Object[] values,
    @Nullable BitSet changed,
    long eventAt,
    boolean excluded) {
  public static final long NO_EVENT = Long.MAX_VALUE;

  public Profile(List<String> key, long asOf, @Nullable Object[] values, @Nullable BitSet changed) {
    this(key, asOf, values, changed, NO_EVENT, false);
  }

  /**
   * Returns a marker that tells the sink to delete any row that an earlier job wrote for the key.
   */
  public static Profile deletion(List<String> key) {
    return new Profile(key, Long.MIN_VALUE, new Object[0], null);
  }

  public boolean isDeletion() {
    return asOf == Long.MIN_VALUE;
  }
}
