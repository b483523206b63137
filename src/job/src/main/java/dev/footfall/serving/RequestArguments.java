package dev.footfall.serving;

import dev.footfall.FootfallException;
import dev.footfall.event.BadRecord;
import dev.footfall.event.Excerpt;
import dev.footfall.event.text.CsvOptions;
import dev.footfall.feature.RequestView;
import dev.footfall.file.DeclaredColumn;
import dev.footfall.file.InputTable;
import dev.footfall.file.Location;
import dev.footfall.file.TableRow;
import dev.footfall.format.CellParser;
import dev.footfall.format.RequestJson;
import dev.footfall.schema.Column;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Makes a request's rows from a command line: a context of texts, and perhaps a file of rows. */
public final class RequestArguments {
  private static final int LONGEST_LIST = 1000;

  private final RequestView view;
  private final ZoneId zone;

  /** The cells that the keys of joins read. */
  private final BitSet keyCells = new BitSet();

  /** The context's values, by the index of their columns. */
  private final Map<Integer, @Nullable Object> context = new HashMap<>();

  /**
   * Parses the context.
   *
   * @param assignments each as in {@code user_id=7}. An array, a map or a row is JSON.
   */
  public RequestArguments(RequestView view, ZoneId zone, List<String> assignments) {
    this.view = view;
    this.zone = zone;
    IntStream.range(0, view.request().size()).filter(view::joinsOn).forEach(keyCells::set);
    assignments.forEach(this::assign);
  }

  /** Returns the context as the only row. */
  public List<@Nullable Object[]> rows() {
    return List.<@Nullable Object[]>of(contextRow(Map.of()));
  }

  /**
   * Returns a row for each of the file's. Its other columns are skipped, so labels will do.
   *
   * @param warnings is told of what is probably a mistake
   */
  public List<@Nullable Object[]> rows(
      Location file, CsvOptions options, Consumer<String> warnings) {
    InputTable table = InputTable.openList(file, options);
    Map<Integer, DeclaredColumn> columns = columns(file, table);
    @Nullable Object[] shared = contextRow(columns);
    warn(file, columns, warnings);
    List<@Nullable Object[]> rows = new ArrayList<>();
    table.forEach(
        row -> {
          if (rows.size() == RequestJson.MOST_ROWS) {
            throw new FootfallException(
                "%s has over %d rows, the most that a request has. For more, use training-set."
                    .formatted(file, RequestJson.MOST_ROWS));
          }
          try {
            rows.add(read(row, columns, shared.clone()));
          } catch (FootfallException invalid) {
            throw new FootfallException(row.location() + ": " + invalid.getMessage(), invalid);
          }
        });
    return rows;
  }

  private void assign(String assignment) {
    int equals = assignment.indexOf('=');
    if (equals < 0) {
      throw new FootfallException(
          "Write a column as in user_id=7, not as " + Excerpt.quoted(assignment) + ".");
    }
    String name = assignment.substring(0, equals);
    int index = view.request().stream().map(Column::name).toList().indexOf(name);
    if (index < 0) {
      throw new FootfallException(
          Excerpt.quoted(name) + ": " + RequestJson.noSuchColumn(view, name));
    } else if (context.containsKey(index)) {
      throw new FootfallException(name + " is given twice. For several rows, use --rows.");
    }
    Column column = view.request().get(index);
    String text = assignment.substring(equals + 1);
    try {
      boolean empty = text.isBlank() && !column.type().scalar();
      context.put(index, empty ? null : new CellParser(column, zone).parse(text));
    } catch (BadRecord e) {
      throw new FootfallException(e.in(name).getMessage() + ".", e);
    }
  }

  /** Returns a row of the context, after checking the columns that no file gives. */
  private @Nullable Object[] contextRow(Map<Integer, DeclaredColumn> inFile) {
    @Nullable Object[] cells = new Object[view.request().size()];
    for (int i = 0; i < cells.length; i++) {
      cells[i] = context.get(i);
      if (cells[i] == null && isRequired(i) && !inFile.containsKey(i)) {
        throw new FootfallException(
            "%s is NOT NULL. Give it as %<s=VALUE, or as a column of --rows.".formatted(name(i)));
      }
    }
    return cells;
  }

  private Map<Integer, DeclaredColumn> columns(Location file, InputTable table) {
    Map<Integer, DeclaredColumn> columns = new TreeMap<>();
    for (int i = 0; i < view.request().size(); i++) {
      if (table.find(name(i)).isEmpty()) {
        continue;
      } else if (context.containsKey(i)) {
        throw new FootfallException(
            "%s is both on the command line and in %s. Give it once.".formatted(name(i), file));
      }
      columns.put(i, new DeclaredColumn(table, view.request().get(i), zone));
    }
    if (columns.isEmpty()) {
      throw new FootfallException(
          "%s has none of the columns %s. It has: %s"
              .formatted(
                  file, names(view.request()), Excerpt.of(names(table.columns()), LONGEST_LIST)));
    }
    return columns;
  }

  private void warn(Location file, Map<Integer, DeclaredColumn> columns, Consumer<String> out) {
    for (int i = 0; i < view.request().size(); i++) {
      DeclaredColumn column = columns.get(i);
      if (column == null && !context.containsKey(i)) {
        out.accept("%s has no column %s, so it is NULL.".formatted(file, name(i)));
      } else if (column != null && column.isFloatSpelled()) {
        out.accept(
            "%s has whole numbers such as 7.0 in %s. In a STRING, that is not the same as 7."
                .formatted(file, name(i)));
      }
    }
  }

  private @Nullable Object[] read(
      TableRow row, Map<Integer, DeclaredColumn> columns, @Nullable Object[] cells) {
    String fault = row.fault();
    if (fault != null) {
      throw new FootfallException(fault + ".");
    }
    columns.forEach(
        (index, column) -> {
          cells[index] = keyCells.get(index) ? column.id(row) : column.value(row);
          if (cells[index] == null && isRequired(index)) {
            throw new FootfallException(column.name() + " is empty, but is NOT NULL.");
          }
        });
    return cells;
  }

  private boolean isRequired(int index) {
    return view.required().contains(name(index));
  }

  private String name(int index) {
    return view.request().get(index).name();
  }

  private static String names(List<Column> columns) {
    return String.join(", ", columns.stream().map(Column::name).toList());
  }
}
