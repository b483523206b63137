package dev.footfall.file;

import com.univocity.parsers.csv.CsvWriter;
import com.univocity.parsers.csv.CsvWriterSettings;
import dev.footfall.schema.Column;
import dev.footfall.value.ValueJson;
import dev.footfall.value.ValueText;
import dev.footfall.value.ValueType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Writes CSV with a header. NULL is an empty cell, an empty string is {@code ""}, and arrays, maps
 * and rows are written as JSON.
 */
final class CsvOutput implements OutputTable.Format {

  private final CsvWriter out;
  private final List<Column> columns;
  private final CsvUse use;

  CsvOutput(Path file, List<Column> columns, CsvUse use) throws IOException {
    String[] header =
        columns.stream().map(Column::name).map(name -> use.cell(name, name)).toArray(String[]::new);
    CsvWriterSettings settings = new CsvWriterSettings();
    settings.getFormat().setLineSeparator("\n");
    settings.trimValues(false);
    settings.setEmptyValue("\"\"");
    settings.setQuoteEscapingEnabled(true);
    settings.setNormalizeLineEndingsWithinQuotes(false);
    settings.setQuotationTriggers(';', '\t', '\r');
    settings.setMaxColumns(columns.size());
    out = new CsvWriter(Files.newBufferedWriter(file), settings);
    this.columns = columns;
    this.use = use;
    out.writeRow(header);
  }

  @Override
  public void check(Column column, @Nullable Object value) {
    if (value instanceof String text) {
      use.cell(column.name(), text);
    }
  }

  @Override
  public void write(@Nullable Object[] row) {
    @Nullable String[] cells = new String[row.length];
    for (int i = 0; i < row.length; i++) {
      Object value = row[i];
      ValueType type = columns.get(i).type();
      if (value instanceof String text) {
        cells[i] = use.cell(columns.get(i).name(), text);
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
}
