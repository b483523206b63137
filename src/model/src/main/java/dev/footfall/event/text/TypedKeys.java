package dev.footfall.event.text;

import dev.footfall.FootfallException;
import dev.footfall.event.BadRecord;
import dev.footfall.event.Excerpt;
import dev.footfall.schema.Column;
import dev.footfall.schema.ViewSchema;
import dev.footfall.value.ValueText;
import java.time.ZoneId;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Parses the keys and values that users type, in the formats that events may use without an option.
 */
public final class TypedKeys {
  private TypedKeys() {}

  /**
   * Converts each key column's text to the form in which it is stored. For example, {@code 1.5}
   * becomes {@code 1.50} for a DECIMAL(12, 2).
   */
  public static List<String> normalize(ViewSchema view, List<String> typed, ZoneId zone) {

    return IntStream.range(0, typed.size())
        .mapToObj(i -> ValueText.format(key(view.keys().get(i), typed.get(i), zone)))
        .toList();
  }

  /** Like {@link #value}, for a column of a key. */
  public static Object key(Column column, String text, ZoneId zone) {
    return read("The key ", column, text, zone);
  }

  /** Parses the text, which must not be blank, as a value of the column. */
  public static Object value(Column column, String text, ZoneId zone) {
    return read("", column, text, zone);
  }

  private static Object read(String role, Column column, String text, ZoneId zone) {
    Object value;
    try {
      value =
          new ScalarParser(NumberSyntax.UNSTATED, new DefaultTimes(zone), zone)
              .fromText(text, column.type());
    } catch (BadRecord e) {
      value = null;
    }
    if (value == null) {
      throw new FootfallException(
          "%s%s is %s, and cannot be %s."
              .formatted(role, column.name(), column.type(), Excerpt.quoted(text)));
    }
    return value;
  }
}
