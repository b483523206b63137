package dev.footfall.schema;

import dev.footfall.value.ValueText;
import java.util.ArrayList;
import java.util.List;

/**
 * Encodes a view's key columns as the single string that Flink keys the state by. This is a stored
 * format.
 *
 * <p>A key of one column is that column's text, so a view by user is partitioned in the same way as
 * the users are. Several columns are joined with the two characters U+0000 U+0001, and a U+0000
 * inside a column is written as U+0000 U+0002.
 */
public final class ViewKey {
  private static final String ZERO = "\0";
  private static final String SEPARATOR = "\0\1";
  private static final String ESCAPED_ZERO = "\0\2";

  private ViewKey() {}

  public static String of(Object... columns) {
    if (columns.length == 1) {
      return ValueText.format(columns[0]);
    }
    List<String> texts = new ArrayList<>();
    for (Object column : columns) {
      texts.add(ValueText.format(column).replace(ZERO, ESCAPED_ZERO));
    }
    return String.join(SEPARATOR, texts);
  }

  public static List<String> split(String key, int columns) {
    if (columns == 1) {
      return List.of(key);
    }
    List<String> texts = new ArrayList<>();
    for (String text : key.split(SEPARATOR, -1)) {
      texts.add(text.replace(ESCAPED_ZERO, ZERO));
    }
    return texts;
  }
}
