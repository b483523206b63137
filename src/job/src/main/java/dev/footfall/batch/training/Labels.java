package dev.footfall.batch.training;

import dev.footfall.FootfallException;
import dev.footfall.event.text.CsvOptions;
import dev.footfall.event.text.Instants;
import dev.footfall.feature.RequestView;
import dev.footfall.file.DeclaredColumn;
import dev.footfall.file.InputTable;
import dev.footfall.file.Location;
import dev.footfall.file.OutputTable;
import dev.footfall.file.TableRow;
import dev.footfall.schema.Column;
import dev.footfall.schema.ColumnReference;
import dev.footfall.value.ValueType;
import java.time.Instant;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The labels file of a training set. Each row has an {@code as_of} time and a request, which for a
 * stored view is its key. Any other columns are copied to the output.
 */
public final class Labels {
  private static final String AS_OF = "as_of";

  private final InputTable table;
  private final TrainingView view;
  private final String asOfColumn;
  private final BitSet keyCells = new BitSet();
  private final Spellings spellings;

  /** The request's columns that the view needs, by their cells. The others stay NULL. */
  private final Map<Integer, DeclaredColumn> request = new TreeMap<>();

  /** The cells of those columns, by their names in the file. */
  private final Map<String, Integer> cells = new HashMap<>();

  /**
   * A row of the file and its as-of time.
   *
   * @param requests the values of the request's columns, in each of the {@link Spellings}
   */
  record Label(TableRow row, List<@Nullable Object[]> requests, long asOf) {}

  public Labels(Location file, CsvOptions options, TrainingView view) {
    this(file, options, view, false);
  }

  /** Opens labels that may be a Parquet file with no rows, if {@code allowEmpty} is set. */
  public Labels(Location file, CsvOptions options, TrainingView view, boolean allowEmpty) {
    this.view = view;
    table = allowEmpty ? InputTable.openEvenIfEmpty(file, options) : InputTable.open(file, options);
    RequestView query = view.query();
    for (int i = 0; i < query.request().size(); i++) {
      Column column = query.request().get(i);
      if (view.reads(i) || query.required().contains(column.name())) {
        DeclaredColumn declared = new DeclaredColumn(table, column, view.definitions().zone());
        request.put(i, declared);
        cells.put(declared.name(), i);
        keyCells.set(i, query.joinsOn(i));
      }
    }
    asOfColumn = table.require(AS_OF);
    spellings =
        new Spellings(
            request.entrySet().stream()
                .filter(each -> keyCells.get(each.getKey()) && each.getValue().isFloatSpelled())
                .mapToInt(Map.Entry::getKey)
                .toArray(),
            query.lookups());
    query.outputs().forEach(output -> requireDistinct(file, output));
  }

  private void requireDistinct(Location file, RequestView.Output output) {
    if (!has(output)
        && table.columns().stream().map(Column::name).anyMatch(output.name()::equals)) {
      throw new FootfallException(
          view.stored()
              ? "%s has a column %s, as the view has. Rename or remove it."
                  .formatted(file, output.name())
              : "%s has a column %s, and %s gives that name to %s, whose value may differ. Rename one of the two."
                  .formatted(file, output.name(), view.query().name(), output.sql()));
    }
  }

  /** Whether the output only passes on the file's column of the same name. */
  boolean has(RequestView.Output output) {
    int cell =
        cells.getOrDefault(
            output.name(), output.name().equals(asOfColumn) ? view.query().nowCell() : -1);
    return output.value() instanceof ColumnReference reference && reference.index() == cell;
  }

  Spellings spellings() {
    return spellings;
  }

  /**
   * Returns a warning for each column that is a STRING only because a few of its cells are not
   * numbers.
   */
  public List<String> warnings() {
    return table.columns().stream()
        .map(Column::name)
        .filter(name -> !cells.containsKey(name) && !name.equals(asOfColumn))
        .flatMap(
            name ->
                table.strayText(name).stream()
                    .map(
                        location ->
                            "%s is mostly numbers, but is text because of %s."
                                .formatted(name, location)))
        .toList();
  }

  /**
   * Returns the file's columns as they appear in the output: the request's columns have their
   * declared types, and {@code as_of} is a timestamp.
   */
  List<Column> columns(OutputTable.Kind output) {
    return table.copiedColumns(output).stream()
        .map(
            column -> {
              DeclaredColumn declared = request.get(cells.getOrDefault(column.name(), -1));
              return declared != null
                  ? new Column(column.name(), declared.type())
                  : column.name().equals(asOfColumn)
                      ? new Column(column.name(), ValueType.INSTANT)
                      : column;
            })
        .toList();
  }

  /** The value of one of the {@link #columns}, for the given spelling of the label's request. */
  @Nullable Object value(Label label, int spelling, Column column, OutputTable.Kind output) {
    Integer cell = cells.get(column.name());
    if (cell != null) {
      return label.requests().get(spelling)[cell];
    }
    return column.name().equals(asOfColumn)
        ? Instant.ofEpochMilli(label.asOf())
        : InputTable.copy(column, label.row(), output);
  }

  /**
   * Passes each label to the action. Throws at the first invalid row, because skipping it would
   * misalign the output with the labels file.
   */
  void forEach(Consumer<Label> action) {
    table.forEach(row -> action.accept(read(row)));
  }

  private Label read(TableRow row) {
    try {
      String fault = row.fault();
      if (fault != null) {
        throw new FootfallException(fault + ".");
      }
      @Nullable Object[] values = new Object[view.query().request().size()];
      request.forEach((cell, column) -> values[cell] = read(row, cell, column));
      String asOf = InputTable.text(asOfColumn, row, ValueType.INSTANT);
      if (asOf.isBlank()) {
        throw new FootfallException(asOfColumn + " is empty.");
      }
      return new Label(
          row, spellings.of(values), Instants.parse(asOf, view.definitions().zone(), asOfColumn));
    } catch (FootfallException invalid) {
      throw new FootfallException(row.location() + ": " + invalid.getMessage());
    }
  }

  private @Nullable Object read(TableRow row, int cell, DeclaredColumn column) {
    if (view.stored()) {
      return column.key(row);
    }
    Object value = keyCells.get(cell) ? column.id(row) : column.value(row);
    RequestView query = view.query();
    if (value == null && query.required().contains(query.request().get(cell).name())) {
      throw new FootfallException(
          "%s is empty, but is NOT NULL in %s.".formatted(column.name(), query.table()));
    }
    return value;
  }
}
