package dev.footfall.schema;

import dev.footfall.value.ValueText;
import java.util.ArrayList;
import java.util.List;

/**
 * A view's key as the one string that state is kept under. A single column is its own text, so a
 * view by user is partitioned as the users are. Several are joined by the characters 0 and 1, with
 * a 0 inside a column written as 0 and 2.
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
