package dev.footfall.file;

import dev.footfall.FootfallException;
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

  /** Returns the sources that this header lacks. */
  List<String> missing(List<String> sources) {
    return sources.stream().filter(source -> indexes(source).isEmpty()).toList();
  }

  /** The number of cells up to the last that has a name. */
  int width() {
    int width = cells.size();
    while (width > 0 && cells.get(width - 1).isEmpty()) {
      width--;
    }
    return width;
  }

  /** Returns the index of the source's cell in the file's rows, or -1. */
  int indexOf(String source) {
    List<Integer> indexes = indexes(source);
    if (indexes.size() > 1) {
      throw new FootfallException(
          "%s:%s names the column %s more than once. Rename all but one."
              .formatted(line.file(), line.number(), source));
    }
    return indexes.isEmpty() ? -1 : indexes.get(0);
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
