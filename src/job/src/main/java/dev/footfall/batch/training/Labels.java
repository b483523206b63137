package dev.footfall.batch.training;

import dev.footfall.FootfallException;
import dev.footfall.event.text.Instants;
import dev.footfall.event.text.TypedKeys;
import dev.footfall.feature.Definitions;
import dev.footfall.feature.Feature;
import dev.footfall.feature.View;
import dev.footfall.file.InputTable;
import dev.footfall.file.TableRow;
import dev.footfall.schema.Column;
import dev.footfall.value.ValueText;
import dev.footfall.value.ValueType;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.function.Consumer;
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
  private final List<String> keyColumns;
  private final String asOfColumn;

  /** A row of the file, with its key as normalized text and its as-of time. */
  record Label(TableRow row, List<String> key, long asOf) {}

  public Labels(Path file, Definitions definitions, View view) {
    this.view = view;
    zone = definitions.events().zone();
    table = InputTable.open(file);
    keyColumns = view.keys().stream().map(key -> table.require(key.name())).toList();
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
  List<Column> columns() {
    return table.columns().stream()
        .map(
            column -> {
              int key = keyColumns.indexOf(column.name());
              return key >= 0
                  ? new Column(column.name(), view.keys().get(key).value().type())
                  : column.name().equals(asOfColumn)
                      ? new Column(column.name(), ValueType.INSTANT)
                      : column;
            })
        .toList();
  }

  /** The value of one of the {@link #columns}. */
  @Nullable Object value(Label label, Column column) {
    int key = keyColumns.indexOf(column.name());
    if (key >= 0) {
      return ValueText.parse(column.type(), label.key().get(key));
    }
    return column.name().equals(asOfColumn)
        ? Instant.ofEpochMilli(label.asOf())
        : InputTable.value(column, label.row());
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
      List<String> key = keyColumns.stream().map(column -> text(row, column)).toList();
      return new Label(
          row,
          TypedKeys.normalize(view.schema(), key, zone),
          Instants.parse(text(row, asOfColumn), zone, asOfColumn));
    } catch (FootfallException invalid) {
      throw new FootfallException(row.location() + ": " + invalid.getMessage());
    }
  }

  private String text(TableRow row, String column) {
    String text = table.text(column, row);
    if (text.isBlank()) {
      throw new FootfallException(column + " is empty.");
    }
    return text;
  }
}
