package dev.footfall.event;

import dev.footfall.FootfallException;
import dev.footfall.feature.Column;
import dev.footfall.feature.ViewSchema;
import dev.footfall.value.ValueText;
import java.time.ZoneId;
import java.util.List;
import java.util.stream.IntStream;

/** Keys that users type, in the spellings that events may use with no option. */
public final class TypedKeys {
  private TypedKeys() {}

  /**
   * The one text of each of the view's key columns: {@code 1.5} for a DECIMAL(12, 2) is {@code
   * 1.50}.
   */
  public static List<String> normalize(ViewSchema view, List<String> typed, ZoneId zone) {
    Scalars scalars = new Scalars(NumberSpelling.UNSTATED, new UsualTimes(zone), zone);
    return IntStream.range(0, typed.size())
        .mapToObj(i -> normalize(view.keys().get(i), typed.get(i), scalars))
        .toList();
  }

  private static String normalize(Column column, String text, Scalars scalars) {
    String complaint =
        "The key %s is %s, and cannot be %s."
            .formatted(column.name(), column.type(), Excerpt.quoted(text));
    try {
      Object value = scalars.fromText(text, column.type());
      if (value == null) {
        throw new FootfallException(complaint);
      }
      return ValueText.format(value);
    } catch (BadRecord e) {
      throw new FootfallException(complaint, e);
    }
  }
}
