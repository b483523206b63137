package dev.footfall.store;

import dev.footfall.feature.UserField;
import java.util.Set;

/**
 * What stands for a user besides the id.
 *
 * @param keys the values of key columns whose rows are this user's alone
 * @param values what the user's records have in the field behind a computed {@code user_id}
 */
public record Aliases(Set<Key> keys, Set<Value> values) {
  /** A value of one key column of a view. */
  public record Key(String view, int column, String text) {
    String hash() {
      return "key:" + Erasures.hash(view + "\0" + column + "\0" + text);
    }
  }

  /** A value of a field. */
  public record Value(UserField field, String text) {
    String hash() {
      return "field:" + Erasures.hash(field.source() + "\0" + field.normalize(text));
    }
  }
}
