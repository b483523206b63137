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
 * Refuses {@code 1.000} as a whole number between semicolons, unless the decimal separator is
 * stated. Semicolons are the delimiter where a dot marks thousands.
 */
public final class DottedThousands {
  private static final Pattern AMBIGUOUS = Pattern.compile("[-+]?[1-9]\\d{0,2}\\.\\d{3}");

  private final List<EventTable.Field> fields;
  private final int[] suspects;

  public DottedThousands(EventTable table, char delimiter) {
    boolean applies =
        delimiter == ';' && new EventOptions(table).numbers() == NumberSyntax.UNSTATED;
    List<EventTable.Field> declared = table.fields();
    fields = declared;
    suspects =
        IntStream.range(0, declared.size())
            .filter(i -> applies && declared.get(i).type().integral())
            .toArray();
  }

  /** Throws {@link BadRecord}, given the cells by their declared places. */
  public void check(IntFunction<String> cells) {
    for (int place : suspects) {
      String cell = cells.apply(place);
      if (AMBIGUOUS.matcher(cell).matches()) {
        throw BadRecord.wrongType(
                cell,
                "may have a dot that marks thousands; set '%s' to ',' if so, or else to '.'"
                    .formatted(EventOptions.DECIMAL_SEPARATOR))
            .in(fields.get(place).name());
      }
    }
  }
}
