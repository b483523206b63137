package dev.footfall.schema;

import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One key's features at one instant. Nobody alters its contents after it is made.
 *
 * @param key the key columns, each as {@code ValueText} gives it
 * @param values one for each of the view's features
 * @param changed the features that differ from this key's previous profile; null when the row must
 *     be written whole
 * @param eventAt the wall time at which the oldest event since the previous profile arrived
 */
@SuppressWarnings("ArrayRecordComponent")
public record Profile(
    List<String> key,
    long asOf,
    @Nullable Object[] values,
    @Nullable BitSet changed,
    long eventAt) {
  public static final long NO_EVENT = Long.MAX_VALUE;

  public Profile(List<String> key, long asOf, @Nullable Object[] values, @Nullable BitSet changed) {
    this(key, asOf, values, changed, NO_EVENT);
  }

  /** Says that a key's row, if an earlier job wrote it, must be deleted. */
  public static Profile gone(List<String> key) {
    return new Profile(key, Long.MIN_VALUE, new Object[0], null);
  }

  public boolean isGone() {
    return asOf == Long.MIN_VALUE;
  }
}
