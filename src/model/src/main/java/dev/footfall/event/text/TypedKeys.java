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

/** Keys and values that users type, in the spellings that events may use with no option. */
public final class TypedKeys {
  private TypedKeys() {}

  /**
   * The one text of each of the view's key columns: {@code 1.5} for a DECIMAL(12, 2) is {@code
   * 1.50}.
   */
  public static List<String> normalize(ViewSchema view, List<String> typed, ZoneId zone) {

    return IntStream.range(0, typed.size())
        .mapToObj(i -> ValueText.format(read("The key ", view.keys().get(i), typed.get(i), zone)))
        .toList();
  }

  /** Reads a text that is not blank as a column's value. */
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
