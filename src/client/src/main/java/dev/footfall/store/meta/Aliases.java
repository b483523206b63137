package dev.footfall.store.meta;

import dev.footfall.schema.UserField;
import java.util.HashSet;
import java.util.Set;

/**
 * The values other than the user id that identify a user, and that an erasure must cover too.
 *
 * @param keys the values of key columns whose rows belong to this user alone
 * @param values the user's values of the record field from which {@code user_id} is computed
 */
public record Aliases(Set<Key> keys, Set<Value> values) {
  /** The hashes of the user's id and of these aliases. */
  Set<String> hashesWith(String user) {
    Set<String> hashes = new HashSet<>(Set.of(Erasures.hash(user)));
    keys.forEach(key -> hashes.add(key.hash()));
    values.forEach(value -> hashes.add(value.hash()));
    return hashes;
  }

  /** A value of one key column of a view. */
  public record Key(String view, int column, String text) {
    String hash() {
      return "key:" + Erasures.hash(view + "\0" + column + "\0" + text);
    }
  }

  /** A value of one field of a topic's records. */
  public record Value(UserField field, String text) {
    String hash() {
      return "field:" + Erasures.hash(field.source() + "\0" + field.normalize(text));
    }
  }
}
