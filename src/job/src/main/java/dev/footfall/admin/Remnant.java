package dev.footfall.admin;

import dev.footfall.store.meta.Erasures;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Records that a view may still contain an erased user's id in rows that are not the user's own,
 * such as a product's list of recent buyers. If the job could not retract the user's events, only a
 * rebuild of the view removes the id. Until the erasure is finished, this record is stored as JSON
 * in the meta table.
 *
 * @param measures the fingerprints of the measures whose state contains the id
 * @param qualifiers the features whose values can show the id
 * @param keys the {@link #hash} of each view key that the user's stored events had
 * @param everyRow whether some of the user's events are no longer stored, so that any row may be
 *     affected
 * @param inKey whether the view's keys are computed from the id
 */
public record Remnant(
    String pipeline,
    String view,
    Set<String> measures,
    Set<String> qualifiers,
    Set<String> keys,
    boolean everyRow,
    boolean inKey) {
  private static final int HASH_DIGITS = 16;

  public static String hash(List<String> key) {
    return Erasures.hash(String.join("\0", key)).substring(0, HASH_DIGITS);
  }

  /** Whether the row with this key may contain the id. */
  public boolean mayAffect(List<String> key) {
    return everyRow || keys.contains(hash(key));
  }

  /**
   * Whether this key is known to have been computed from the user's id. Other users' ids may give
   * the same key.
   */
  boolean isKeyFromId(List<String> key) {
    return inKey && keys.contains(hash(key));
  }

  Remnant merge(Remnant other) {
    return new Remnant(
        pipeline,
        view,
        union(measures, other.measures),
        union(qualifiers, other.qualifiers),
        union(keys, other.keys),
        everyRow || other.everyRow,
        inKey || other.inKey);
  }

  private static Set<String> union(Set<String> one, Set<String> other) {
    return Stream.concat(one.stream(), other.stream()).collect(Collectors.toSet());
  }
}
