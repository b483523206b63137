package dev.footfall.admin;

import dev.footfall.store.meta.Erasures;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A view that may still hold an erased user's id, in rows that are not the user's own. It is stored
 * as JSON until the view has been rebuilt.
 *
 * @param measures the fingerprints of the state that holds the id
 * @param qualifiers the features that can show it
 * @param keys the {@link #hash} of each key that the user's events had
 * @param everyRow whether some of those events are no longer stored, so that any row may have it
 * @param inKey whether the keys themselves are made from the id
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

  public boolean reaches(List<String> key) {
    return everyRow || keys.contains(hash(key));
  }

  /** Whether this very key was made from the id. */
  boolean isIn(List<String> key) {
    return inKey && keys.contains(hash(key));
  }

  Remnant and(Remnant other) {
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
