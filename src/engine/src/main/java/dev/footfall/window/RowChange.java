package dev.footfall.window;

import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one version of a keyed table's row changes for one key of a view. Its parts apply together,
 * so no value is ever written that has only some of them.
 *
 * @param since the version time. The change counts at every as-of time after it.
 */
public record RowChange(String key, long since, List<Part> parts) {

  /** Returns a change of one row in all measures, for windows that apply no erasures. */
  public static RowChange of(AggregateInput row, boolean enters, long since) {
    return new RowChange(row.key(), since, List.of(new Part(row, enters, null, since)));
  }

  /**
   * A row that enters or leaves the key. One that leaves was added earlier with the same input.
   *
   * @param input its time is the row's own, which may be before or after any as-of time
   * @param measures the indexes of the measures to change, or null for all
   * @param knownSince since when the row's version is known to have existed. An erasure with a
   *     later instant covers the part.
   */
  public record Part(
      AggregateInput input, boolean enters, @Nullable BitSet measures, long knownSince) {}
}
