package dev.footfall.batch.training;

import dev.footfall.FootfallException;
import dev.footfall.event.text.CsvOptions;
import dev.footfall.event.text.Instants;
import dev.footfall.feature.Definitions;
import dev.footfall.feature.Feature;
import dev.footfall.feature.View;
import dev.footfall.file.InputTable;
import dev.footfall.file.KeyColumns;
import dev.footfall.file.Location;
import dev.footfall.file.OutputTable;
import dev.footfall.file.TableRow;
import dev.footfall.schema.Column;
import dev.footfall.value.ValueText;
import dev.footfall.value.ValueType;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The labels file of a training set. Each row has a key of the view and an {@code as_of} time. Any
 * other columns are copied to the output.
 */
public final class Labels {
  private static final String AS_OF = "as_of";

  private final InputTable table;
  private final View view;
  private final ZoneId zone;
  private final KeyColumns keys;
  private final List<String> keyColumns;
  private final String asOfColumn;

  /**
   * A row of the file and its as-of time.
   *
   * @param keys the spellings of its key, as normalized text. The first one that has events counts,
   *     or else the last.
   */
  record Label(TableRow row, List<List<String>> keys, long asOf) {}

  public Labels(Location file, CsvOptions options, Definitions definitions, View view) {
    this.view = view;
    zone = definitions.zone();
    table = InputTable.open(file, options);
    keys = new KeyColumns(table, view.name(), view.schema().keys(), zone);
    keyColumns = keys.names();
    asOfColumn = table.require(AS_OF);
    for (Column column : table.columns()) {
      if (view.features().stream().map(Feature::qualifier).anyMatch(column.name()::equals)) {
        throw new FootfallException(
            "%s has a column %s, as the view has. Rename or remove it."
                .formatted(file, column.name()));
      }
    }
  }

  /**
   * Returns a warning for each column that is a STRING only because a few of its cells are not
   * numbers.
   */
  public List<String> warnings() {
    return table.columns().stream()
        .map(Column::name)
        .filter(name -> !keyColumns.contains(name) && !name.equals(asOfColumn))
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
   * Returns the file's columns as they appear in the output: the key columns have the view's types,
   * and {@code as_of} is a timestamp.
   */
  List<Column> columns(OutputTable.Kind output) {
    return table.copiedColumns(output).stream()
        .map(
            column -> {
              int key = keyColumns.indexOf(column.name());
              return key >= 0
                  ? new Column(column.name(), view.keys().get(key).type())
                  : column.name().equals(asOfColumn)
                      ? new Column(column.name(), ValueType.INSTANT)
                      : column;
            })
        .toList();
  }

  /** The value of one of the {@link #columns}, for the given spelling of the label's key. */
  @Nullable Object value(
      Label label, List<String> spelling, Column column, OutputTable.Kind output) {
    int key = keyColumns.indexOf(column.name());
    if (key >= 0) {
      return ValueText.parse(column.type(), spelling.get(key));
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
      List<String> key = keys.read(row);
      String asOf = InputTable.text(asOfColumn, row, ValueType.INSTANT);
      if (asOf.isBlank()) {
        throw new FootfallException(asOfColumn + " is empty.");
      }
      return new Label(
          row,
          Stream.of(key, keys.withoutFractions(key)).distinct().toList(),
          Instants.parse(asOf, zone, asOfColumn));
    } catch (FootfallException invalid) {
      throw new FootfallException(row.location() + ": " + invalid.getMessage());
    }
  }
}
