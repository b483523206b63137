package dev.footfall.store.profile;

import dev.footfall.store.hbase.KeyBuilder;
import dev.footfall.store.hbase.KeyParser;
import dev.footfall.store.hbase.KeyRange;
import dev.footfall.store.hbase.Salt;
import java.util.ArrayList;
import java.util.List;

/**
 * Builds and parses the row key of a profile: the salt, {@code -}, and the key columns with
 * separators between them.
 */
public final class ProfileKeys {
  private ProfileKeys() {}

  public static byte[] row(List<String> key) {
    return build(key).build();
  }

  /** Returns the range of the keys that start with these columns and have at least one more. */
  public static KeyRange under(List<String> leadingColumns) {
    return KeyRange.startingWith(build(leadingColumns).separator().build());
  }

  public static List<String> parse(byte[] row, int columns) {
    KeyParser parser = new KeyParser(row, Salt.DIGITS + 1);
    List<String> key = new ArrayList<>(columns);
    while (key.size() < columns) {
      key.add(parser.text());
    }
    return key;
  }

  private static KeyBuilder build(List<String> key) {
    KeyBuilder row = new KeyBuilder().ascii(Salt.of(key.get(0))).int8('-').text(key.get(0));
    for (int i = 1; i < key.size(); i++) {
      row.separator().text(key.get(i));
    }
    return row;
  }
}
