package dev.footfall.file;

import dev.footfall.FootfallException;
import dev.footfall.schema.EventTable;
import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** A row of a CSV file, taken as the names of its columns. */
record CsvHeader(Line line, List<String> cells) {
  /** The ways to compare names, strictest first. */
  private static final List<UnaryOperator<String>> SPELLINGS =
      List.of(
          name -> name,
          name -> name.toLowerCase(Locale.ROOT),
          name -> name.toLowerCase(Locale.ROOT).replaceAll("[-_#\\h\\v]", ""));

  /** The sources of the declared columns that this row does not name. */
  List<String> lacking(EventTable table) {
    return table.fields().stream()
        .map(EventTable.Field::source)
        .filter(source -> places(source).isEmpty())
        .toList();
  }

  /** For each declared column, its place in the file's rows. */
  List<Integer> order(EventTable table) {
    return table.fields().stream().map(field -> onlyPlace(field.source())).toList();
  }

  /** The number of cells up to the last that has a name. */
  int width() {
    int width = cells.size();
    while (width > 0 && cells.get(width - 1).isEmpty()) {
      width--;
    }
    return width;
  }

  private int onlyPlace(String source) {
    List<Integer> places = places(source);
    if (places.size() > 1) {
      throw new FootfallException(
          "%s:%s names the column %s more than once. Rename all but one."
              .formatted(line.file(), line.number(), source));
    }
    return places.get(0);
  }

  private List<Integer> places(String source) {
    for (UnaryOperator<String> spelling : SPELLINGS) {
      String wanted = spelling.apply(source);
      List<Integer> places =
          IntStream.range(0, cells.size())
              .filter(i -> spelling.apply(Line.text(cells.get(i)).strip()).equals(wanted))
              .boxed()
              .toList();
      if (!places.isEmpty()) {
        return places;
      }
    }
    return List.of();
  }
}
