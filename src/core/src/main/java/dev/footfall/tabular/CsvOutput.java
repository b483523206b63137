package dev.footfall.tabular;

import com.univocity.parsers.csv.CsvWriter;
import com.univocity.parsers.csv.CsvWriterSettings;
import dev.footfall.feature.Column;
import dev.footfall.store.ValueJson;
import dev.footfall.value.ValueText;
import dev.footfall.value.ValueType;
import java.io.Writer;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** CSV with a header. NULL is an empty cell, and arrays, maps and rows are JSON. */
final class CsvOutput implements OutputTable.Format {
  /** What a spreadsheet would run. An apostrophe in front keeps it text. */
  private static final Pattern FORMULA =
      Pattern.compile("(?s)(?!-\\d+(\\.\\d+)?\\z)(\\s*[-=+@]|[\\t\\r]).*");

  private final CsvWriter out;
  private final List<Column> columns;

  CsvOutput(Writer file, List<Column> columns) {
    CsvWriterSettings settings = new CsvWriterSettings();
    settings.getFormat().setLineSeparator("\n");
    settings.trimValues(false);
    settings.setQuoteEscapingEnabled(true);
    settings.setNormalizeLineEndingsWithinQuotes(false);
    settings.setQuotationTriggers(';', '\t', '\r');
    settings.setMaxColumns(columns.size());
    out = new CsvWriter(file, settings);
    this.columns = columns;
    out.writeRow(columns.stream().map(column -> inert(column.name())).toArray(String[]::new));
  }

  @Override
  public void write(@Nullable Object[] row) {
    @Nullable String[] cells = new String[row.length];
    for (int i = 0; i < row.length; i++) {
      Object value = row[i];
      ValueType type = columns.get(i).type();
      if (value instanceof String text) {
        cells[i] = inert(text);
      } else if (value != null) {
        cells[i] = type.scalar() ? ValueText.format(value) : ValueJson.format(type, value);
      }
    }
    out.writeRow(cells);
  }

  @Override
  public void close() {
    out.close();
  }

  private static String inert(String text) {
    return FORMULA.matcher(text).matches() ? "'" + text : text;
  }
}
