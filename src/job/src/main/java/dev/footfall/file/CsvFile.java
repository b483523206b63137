package dev.footfall.file;

import dev.footfall.event.BadRecord;
import dev.footfall.event.RawRecord;
import dev.footfall.event.Reason;
import dev.footfall.event.Rejection;
import dev.footfall.event.text.EventOptions;
import dev.footfall.file.CsvRows.Row;
import dev.footfall.format.CsvDialect;
import dev.footfall.format.CsvFormat;
import dev.footfall.format.DottedThousands;
import dev.footfall.schema.EventTable;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A CSV file's rows, rewritten with the declared columns in the declared order. */
final class CsvFile implements FileRecords {
  private final Lines lines;
  private final CsvRows rows;
  private final @Nullable CsvHeader header;
  private final List<Integer> order;
  private final int width;
  private final int mostCells;
  private final DottedThousands thousands;
  private final CsvDialect output;
  private final String outputNames;

  CsvFile(Lines lines, EventTable table) throws IOException {
    CsvLayout layout = CsvLayout.of(lines, table);
    CsvHeader names = layout.header();
    this.lines = lines;
    this.rows = new CsvRows(lines, layout.dialect());
    this.header = names;
    this.order =
        names == null
            ? IntStream.range(0, table.fields().size()).boxed().toList()
            : names.order(table);
    this.width = names == null ? order.size() : names.width();
    this.mostCells = layout.mostCells();
    this.thousands = new DottedThousands(table, layout.dialect().delimiter());
    this.output = new CsvDialect(new EventOptions(table).recordDelimiter());
    this.outputNames = CsvFormat.names(table);
  }

  @Override
  public @Nullable RawRecord next() throws IOException {
    Row row = rows.next();
    while (row != null && isHeading(row)) {
      row = rows.next();
    }
    if (row == null) {
      return null;
    }
    Rejection fault = row.fault() != null ? row.fault() : misfit(row.cells());
    if (fault != null) {
      return row.line().record().marked(fault);
    }
    StringBuilder record = new StringBuilder(row.line().bytes().length());
    for (int i = 0; i < order.size(); i++) {
      output.append(record, row.cells().get(order.get(i)), i == 0);
    }
    return row.line().with(record.toString()).record().named(outputNames);
  }

  @Override
  public long bytesRead() throws IOException {
    return lines.bytesRead();
  }

  @Override
  public void close() throws IOException {
    lines.close();
  }

  /** The header, a repeat of it, or a title: a row above it that is too bare to be an event. */
  private boolean isHeading(Row row) {
    if (header == null) {
      return false;
    } else if (row.line().number() < header.line().number()) {
      return row.cells().stream().filter(cell -> !cell.isEmpty()).count() < 3;
    }
    return row.cells().equals(header.cells());
  }

  /** A row longer than the others has an unquoted delimiter, which has shifted its cells. */
  private @Nullable Rejection misfit(List<String> cells) {
    if (cells.size() < width) {
      return new Rejection(
          Reason.TOO_FEW_CELLS, "the row has " + cells.size() + " cells and needs " + width);
    }
    for (int i = mostCells; i < cells.size(); i++) {
      if (!cells.get(i).isEmpty()) {
        return new Rejection(
            Reason.MALFORMED,
            "the row has more cells than %s; quote any cell that holds the delimiter"
                .formatted(header == null ? "the file's usual " + mostCells : "the header"));
      }
    }
    try {
      thousands.check(place -> cells.get(order.get(place)));
      return null;
    } catch (BadRecord e) {
      return e.rejection();
    }
  }
}
