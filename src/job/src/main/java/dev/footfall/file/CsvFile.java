package dev.footfall.file;

import dev.footfall.event.BadRecord;
import dev.footfall.event.RawRecord;
import dev.footfall.event.Reason;
import dev.footfall.event.Rejection;
import dev.footfall.event.text.CsvOptions;
import dev.footfall.file.CsvRows.Row;
import dev.footfall.format.CsvRecordWriter;
import dev.footfall.format.DottedThousands;
import dev.footfall.schema.EventTable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Reads a CSV file of events. Each row is rewritten with the declared columns in the declared order
 * and with the table's delimiter, so that the job can decode it without the file's header. For a
 * table that is not CSV, each row becomes a JSON object instead.
 */
final class CsvFile implements FileRecords {
  private final Lines lines;
  private final CsvRows rows;
  private final @Nullable CsvHeader header;

  /** The index of each column's cell, or -1 for a column that the file's folders give. */
  private final int[] order;

  private final List<String> fromFolders = new ArrayList<>();
  private final int width;
  private final int maxCells;
  private final DottedThousands thousands;
  private final CsvRecordWriter output;
  private final @Nullable CsvAsJson asJson;

  CsvFile(Lines lines, EventTable table, Map<String, @Nullable String> partition)
      throws IOException {
    Map<String, String> folders = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    partition.forEach((name, value) -> folders.put(name, value == null ? "" : Line.bytes(value)));
    List<String> sources = table.fields().stream().map(EventTable.Field::source).toList();
    CsvLayout layout =
        CsvLayout.of(
            lines,
            CsvOptions.of(table),
            sources.stream().filter(source -> !folders.containsKey(source)).toList());
    this.lines = lines;
    rows = new CsvRows(lines, layout.dialect(), layout.maxCells());
    header = layout.header();
    maxCells = layout.maxCells();
    order = new int[sources.size()];
    int position = 0;
    for (int i = 0; i < order.length; i++) {
      String source = sources.get(i);
      fromFolders.add(folders.getOrDefault(source, ""));
      if (header != null) {
        order[i] = header.indexOf(source);
      } else {
        order[i] = maxCells < order.length && folders.containsKey(source) ? -1 : position++;
      }
    }
    width = header == null ? position : header.width();
    thousands = new DottedThousands(table, layout.dialect().delimiter());
    output = new CsvRecordWriter(table);
    asJson =
        table.format() == EventTable.Format.CSV
            ? null
            : new CsvAsJson(table, header, order, partition);
  }

  /** Reads to the end without splitting the rows. Throws if quotes would hide some of them. */
  void checkQuotes() throws IOException {
    rows.checkQuotes();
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
    Rejection fault = row.fault() != null ? row.fault() : checkCells(row);
    if (fault != null) {
      return row.line().record().markedRejected(fault);
    } else if (asJson != null) {
      Row read = row;
      return row.line().with(asJson.object(row.cells(), column -> cell(read, column))).record();
    }
    for (int i = 0; i < order.length; i++) {
      output.addCell(cell(row, i));
    }
    return row.line().with(output.finish()).record().withColumns(output.names());
  }

  private String cell(Row row, int column) {
    return order[column] < 0 ? fromFolders.get(column) : row.cells().get(order[column]);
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
  private @Nullable Rejection checkCells(Row row) {
    List<String> cells = row.cells();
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
      thousands.check(column -> cell(row, column));
      return null;
    } catch (BadRecord e) {
      return e.rejection();
    }
  }
}
