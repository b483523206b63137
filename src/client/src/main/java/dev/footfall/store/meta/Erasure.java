package dev.footfall.store.meta;

import dev.footfall.schema.UserField;
import java.util.Set;

/**
 * One entry of the log of erasures. It is stored as JSON, in the meta table and in Kafka, and has
 * no id in the clear.
 *
 * @param hashes of what stands for the user: the id, keys of views, and values of fields
 * @param instant what is from before this must go
 * @param views those of which a key is among the hashes
 * @param fields those in which the records name users
 */
public record Erasure(Set<String> hashes, long instant, Set<String> views, Set<UserField> fields) {
  /** An entry that erases nobody, and says in which fields to look for those who are erased. */
  public static Erasure ofFields(Set<UserField> fields) {
    return new Erasure(Set.of(), 0, Set.of(), fields);
  }

  boolean isEmpty() {
    return hashes.isEmpty() && fields.isEmpty();
  }
}
