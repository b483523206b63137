package dev.footfall.file;

import dev.footfall.FootfallException;
import dev.footfall.event.BadRecord;
import dev.footfall.event.Limits;
import dev.footfall.event.text.Numbers;
import dev.footfall.event.text.TypedKeys;
import dev.footfall.schema.Column;
import dev.footfall.schema.ViewSchema;
import dev.footfall.value.ValueType;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;

/**
 * Reads a view's key from the rows of labels or of an import, in the way that events give it.
 *
 * <p>The CSV cell {@code 7.0} in a STRING key is text, as it is in events. But pandas also writes
 * the id 7 that way. If a column has only such whole numbers, its keys therefore have a second
 * spelling, and the caller uses the one that it finds in the events.
 */
public final class KeyColumns {
  private final ViewSchema view;
  private final ZoneId zone;
  private final List<String> names;
  private final List<Integer> floatSpelled;

  /** Throws if the table lacks one of the key's columns. */
  public KeyColumns(InputTable table, String view, List<Column> key, ZoneId zone) {
    this.view = new ViewSchema(view, key, List.of());
    this.zone = zone;
    names = key.stream().map(column -> table.require(column.name())).toList();
    floatSpelled =
        IntStream.range(0, key.size())
            .filter(
                i ->
                    key.get(i).type().equals(ValueType.STRING)
                        && table.isFloatSpelled(names.get(i)))
            .boxed()
            .toList();
  }

  /** Returns the columns' names, as the file spells them. */
  public List<String> names() {
    return names;
  }

  /** Returns the key in the form in which it is stored, or throws {@link FootfallException}. */
  public List<String> read(TableRow row) {
    List<String> key = new ArrayList<>();
    for (int i = 0; i < names.size(); i++) {
      String name = names.get(i);
      String text = InputTable.text(name, row, view.keys().get(i).type());
      if (text.isBlank() || !Limits.fitsKey(text)) {
        throw new FootfallException(
            name
                + (text.isBlank()
                    ? " is empty."
                    : " is longer than " + Limits.KEY_BYTES + " bytes."));
      }
      try {
        Numbers.requireAllDigits(text);
        if (row.cells().get(name) instanceof Float number) {
          Numbers.requireAllDigits(number);
        }
      } catch (BadRecord e) {
        throw new FootfallException(e.in(name).getMessage() + ".");
      }
      key.add(text);
    }
    return TypedKeys.normalize(view, key, zone);
  }

  public boolean hasSecondSpelling() {
    return !floatSpelled.isEmpty();
  }

  /** Returns the key's second spelling, which is the key itself if it has none. */
  public List<String> withoutFractions(List<String> key) {
    List<String> whole = new ArrayList<>(key);
    floatSpelled.forEach(i -> whole.set(i, StringUtils.removeEnd(key.get(i), ".0")));
    return whole;
  }
}
