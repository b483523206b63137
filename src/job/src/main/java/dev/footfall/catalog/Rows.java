package dev.footfall.catalog;

import dev.footfall.schema.Column;
import dev.footfall.schema.Profile;
import dev.footfall.schema.ViewSchema;
import dev.footfall.sql.FlinkTypes;
import dev.footfall.sql.FlinkValues;
import dev.footfall.value.ValueText;
import dev.footfall.value.ValueType;
import java.io.Serializable;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.connector.RuntimeConverter;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.DataType;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** Converts Footfall's columns and values to Flink's schemas and internal rows. */
record Rows(List<ValueType> types, DynamicTableSource.DataStructureConverter converter)
    implements Serializable {
  /** The prefix that a feature's qualifier gets if the view's query gives it none. */
  static final String DEFAULT_PREFIX = "stat:";

  static Rows of(List<Column> columns, DynamicTableSource.Context context) {
    return new Rows(
        columns.stream().map(Column::type).toList(),
        context.createDataStructureConverter(type(columns)));
  }

  static DataType type(List<Column> columns) {
    return FlinkTypes.toFlink(
        ValueType.row(
            columns.stream().map(Column::name).toList(),
            columns.stream().map(Column::type).toList()));
  }

  static Schema.Builder schema(List<Column> columns, List<String> key) {
    Schema.Builder schema = Schema.newBuilder();
    for (Column column : columns) {
      DataType type = FlinkTypes.toFlink(column.type());
      schema.column(column.name(), key.contains(column.name()) ? type.notNull() : type);
    }
    return key.isEmpty() ? schema : schema.primaryKey(key);
  }

  static List<Column> columns(ViewSchema view) {
    return Stream.concat(view.keys().stream(), view.features().stream()).toList();
  }

  /**
   * Returns a profile's values in the order of {@link #columns}, followed by {@code extra} empty
   * elements for the caller to fill.
   */
  static @Nullable Object[] values(ViewSchema view, Profile profile, int extra) {
    int keys = view.keys().size();
    @Nullable Object[] values = new Object[keys + view.features().size() + extra];
    for (int i = 0; i < keys; i++) {
      values[i] = ValueText.parse(view.keys().get(i).type(), profile.key().get(i));
    }
    System.arraycopy(profile.values(), 0, values, keys, view.features().size());
    return values;
  }

  /** Opens the converter. The task must call this before {@link #convert}. */
  void open(ClassLoader userCode) {
    converter.open(RuntimeConverter.Context.create(userCode));
  }

  RowData convert(RowKind kind, @Nullable Object[] values) {
    Row row = new Row(kind, types.size());
    for (int i = 0; i < types.size(); i++) {
      row.setField(i, FlinkValues.toFlink(types.get(i), values[i]));
    }
    return (RowData) Objects.requireNonNull(converter.toInternal(row));
  }
}
