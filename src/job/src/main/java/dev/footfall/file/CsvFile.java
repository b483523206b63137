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

/**
 * Reads a CSV file of events. Each row is rewritten with the declared columns in the declared order
 * and with the table's delimiter, so that the job can decode it without the file's header.
 */
final class CsvFile implements FileRecords {
  private final Lines lines;
  private final CsvRows rows;
  private final @Nullable CsvHeader header;
  private final List<Integer> order;
  private final int width;
  private final int maxCells;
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
    this.maxCells = layout.maxCells();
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
    Rejection fault = row.fault() != null ? row.fault() : checkCells(row.cells());
    if (fault != null) {
      return row.line().record().markedRejected(fault);
    }
    StringBuilder record = new StringBuilder(row.line().bytes().length());
    for (int i = 0; i < order.size(); i++) {
      output.append(record, row.cells().get(order.get(i)), i == 0);
    }
    return row.line().with(record.toString()).record().withColumns(outputNames);
  }

  @Override
  public long bytesRead() throws IOException {
    return lines.bytesRead();
  }

  @Override
  public void close() throws IOException {
    lines.close();
  }

  /**
   * Returns whether the row is the header, a repeat of the header, or a title. A title is a row
   * above the header with too few cells to be an event.
   */
  private boolean isHeading(Row row) {
    if (header == null) {
      return false;
    } else if (row.line().number() < header.line().number()) {
      return row.cells().stream().filter(cell -> !cell.isEmpty()).count() < 3;
    }
    return row.cells().equals(header.cells());
  }

  /**
   * Returns why the cells do not fit the columns, or null if they do. A row with too many cells
   * probably has an unquoted delimiter, which has shifted the cells after it.
   */
  private @Nullable Rejection checkCells(List<String> cells) {
    if (cells.size() < width) {
      return new Rejection(
          Reason.TOO_FEW_CELLS, "the row has " + cells.size() + " cells and needs " + width);
    }
    for (int i = maxCells; i < cells.size(); i++) {
      if (!cells.get(i).isEmpty()) {
        return new Rejection(
            Reason.MALFORMED,
            "the row has more cells than %s; quote any cell that holds the delimiter"
                .formatted(header == null ? "the file's usual " + maxCells : "the header"));
      }
    }
    try {
      thousands.check(column -> cells.get(order.get(column)));
      return null;
    } catch (BadRecord e) {
      return e.rejection();
    }
  }
}
