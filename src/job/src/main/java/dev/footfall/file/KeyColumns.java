package dev.footfall.file;

import dev.footfall.FootfallException;
import dev.footfall.schema.Column;
import dev.footfall.value.ValueText;
import java.time.ZoneId;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;

/**
 * Reads a view's key from the rows of an import, in the way that events give it. If a column
 * {@linkplain DeclaredColumn#isFloatSpelled may hold ids written as floats}, its keys have a second
 * spelling, and the caller uses the one that it finds in the events.
 */
public final class KeyColumns {
  private final List<DeclaredColumn> columns;

  /** Throws if the table lacks one of the key's columns. */
  public KeyColumns(InputTable table, List<Column> key, ZoneId zone) {
    columns = key.stream().map(column -> new DeclaredColumn(table, column, zone)).toList();
  }

  /** Returns the columns' names, as the file spells them. */
  public List<String> names() {
    return columns.stream().map(DeclaredColumn::name).toList();
  }

  /** Returns the key in the form in which it is stored, or throws {@link FootfallException}. */
  public List<String> read(TableRow row) {
    return columns.stream().map(column -> ValueText.format(column.key(row))).toList();
  }

  public boolean hasSecondSpelling() {
    return columns.stream().anyMatch(DeclaredColumn::isFloatSpelled);
  }

  /** Returns the key's second spelling, which is the key itself if it has none. */
  public List<String> withoutFractions(List<String> key) {
    return IntStream.range(0, key.size())
        .mapToObj(
            i ->
                columns.get(i).isFloatSpelled()
                    ? StringUtils.removeEnd(key.get(i), ".0")
                    : key.get(i))
        .toList();
  }
}
