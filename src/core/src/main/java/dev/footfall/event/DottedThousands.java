package dev.footfall.event;

import dev.footfall.feature.EventTable;
import java.util.List;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Refuses {@code 1.000} as a whole number between semicolons, unless the decimal separator is
 * stated. Semicolons are the delimiter where a dot marks thousands.
 */
final class DottedThousands {
  private static final Pattern AMBIGUOUS = Pattern.compile("[-+]?[1-9]\\d{0,2}\\.\\d{3}");

  private final List<EventTable.Field> fields;
  private final int[] suspects;

  DottedThousands(EventTable table, char delimiter) {
    boolean applies =
        delimiter == ';' && new EventOptions(table).numbers() == NumberSpelling.UNSTATED;
    List<EventTable.Field> declared = table.fields();
    fields = declared;
    suspects =
        IntStream.range(0, declared.size())
            .filter(i -> applies && declared.get(i).type().integral())
            .toArray();
  }

  /** Throws {@link BadRecord}, given the cells by their declared places. */
  void check(IntFunction<String> cells) {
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
