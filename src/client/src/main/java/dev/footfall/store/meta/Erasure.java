package dev.footfall.store.meta;

import dev.footfall.schema.UserField;
import java.util.Set;

/**
 * One entry in the log of erasures. It is stored as JSON, in the meta table and in Kafka, and
 * contains only hashes of ids.
 *
 * @param hashes the hashes of the user's id and of the user's {@link Aliases}
 * @param instant the erasure time. The user's data from before this time must be removed.
 * @param views the views that have a key among the hashes
 * @param fields the record fields that identify users
 */
public record Erasure(Set<String> hashes, long instant, Set<String> views, Set<UserField> fields) {
  /** Returns an entry that erases nobody, and only says which fields identify users. */
  public static Erasure ofFields(Set<UserField> fields) {
    return new Erasure(Set.of(), 0, Set.of(), fields);
  }

  boolean isEmpty() {
    return hashes.isEmpty() && fields.isEmpty();
  }
}
