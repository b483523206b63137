package dev.footfall.format;

import dev.footfall.event.BadRecord;
import dev.footfall.event.text.EventOptions;
import dev.footfall.event.text.NumberSyntax;
import dev.footfall.schema.EventTable;
import java.util.List;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Rejects a value such as {@code 1.000} in an integer column of semicolon-separated CSV, unless the
 * table states its decimal separator. Locales that use semicolons as the delimiter often use a dot
 * to mark thousands, so the value could mean 1 or 1000.
 */
public final class DottedThousands {
  private static final Pattern AMBIGUOUS = Pattern.compile("[-+]?[1-9]\\d{0,2}\\.\\d{3}");

  private final List<EventTable.Field> fields;
  private final int[] checkedColumns;

  public DottedThousands(EventTable table, char delimiter) {
    boolean applies =
        delimiter == ';' && new EventOptions(table).numbers() == NumberSyntax.UNSTATED;
    List<EventTable.Field> declared = table.fields();
    fields = declared;
    checkedColumns =
        IntStream.range(0, declared.size())
            .filter(i -> applies && declared.get(i).type().integral())
            .toArray();
  }

  public static boolean isAmbiguous(String cell) {
    return AMBIGUOUS.matcher(cell).matches();
  }

  /**
   * Throws {@link BadRecord} for an ambiguous cell. The function gives each column's cell by index.
   */
  public void check(IntFunction<String> cells) {
    for (int index : checkedColumns) {
      String cell = cells.apply(index);
      if (isAmbiguous(cell)) {
        throw BadRecord.wrongType(
                cell,
                "may have a dot that marks thousands; set '%s' to ',' if so, or else to '.'"
                    .formatted(EventOptions.DECIMAL_SEPARATOR))
            .in(fields.get(index).name());
      }
    }
  }
}
