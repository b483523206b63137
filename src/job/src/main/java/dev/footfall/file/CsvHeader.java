package dev.footfall.file;

import dev.footfall.FootfallException;
import dev.footfall.schema.EventTable;
import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** A row of a CSV file that is treated as the header, which maps column names to cell indexes. */
record CsvHeader(Line line, List<String> cells) {
  /** The ways to compare names, strictest first. */
  private static final List<UnaryOperator<String>> SPELLINGS =
      List.of(
          name -> name,
          name -> name.toLowerCase(Locale.ROOT),
          name -> name.toLowerCase(Locale.ROOT).replaceAll("[-_#\\h\\v]", ""));

  /** Returns the source names of the declared columns that this header lacks. */
  List<String> missing(EventTable table) {
    return table.fields().stream()
        .map(EventTable.Field::source)
        .filter(source -> indexes(source).isEmpty())
        .toList();
  }

  /** Returns, for each declared column, the index of its cell in the file's rows. */
  List<Integer> order(EventTable table) {
    return table.fields().stream().map(field -> onlyIndex(field.source())).toList();
  }

  /** The number of cells up to the last that has a name. */
  int width() {
    int width = cells.size();
    while (width > 0 && cells.get(width - 1).isEmpty()) {
      width--;
    }
    return width;
  }

  private int onlyIndex(String source) {
    List<Integer> indexes = indexes(source);
    if (indexes.size() > 1) {
      throw new FootfallException(
          "%s:%s names the column %s more than once. Rename all but one."
              .formatted(line.file(), line.number(), source));
    }
    return indexes.get(0);
  }

  private List<Integer> indexes(String source) {
    for (UnaryOperator<String> spelling : SPELLINGS) {
      String wanted = spelling.apply(source);
      List<Integer> indexes =
          IntStream.range(0, cells.size())
              .filter(i -> spelling.apply(Line.text(cells.get(i)).strip()).equals(wanted))
              .boxed()
              .toList();
      if (!indexes.isEmpty()) {
        return indexes;
      }
    }
    return List.of();
  }
}
