package dev.footfall.catalog;

import dev.footfall.FootfallException;
import dev.footfall.config.Settings;
import dev.footfall.schema.Column;
import dev.footfall.sql.FlinkValues;
import dev.footfall.store.Store;
import java.util.Collection;
import java.util.List;
import java.util.function.Predicate;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.conversion.DataStructureConverter;
import org.apache.flink.table.data.conversion.DataStructureConverters;
import org.apache.flink.table.functions.FunctionContext;
import org.apache.flink.table.functions.LookupFunction;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * Looks up {@link StoredRows} by key for a lookup join. The class is public only because Flink's
 * generated code calls it.
 */
@SuppressWarnings("NullAway.Init") // Flink calls open first.
public final class StoredLookup extends LookupFunction {
  private final StoredRows table;
  private final List<Column> keys;
  private final Rows rows;
  private final Settings settings;
  private transient Store store;
  private transient ClassLoader userCode;
  private transient DataStructureConverter<Object, Object> keyRows;

  StoredLookup(StoredRows table, List<Column> keys, Rows rows, Settings settings) {
    this.table = table instanceof StoredProfiles profiles ? profiles.forLookups() : table;
    this.keys = keys;
    this.rows = rows;
    this.settings = settings;
  }

  @Override
  public void open(FunctionContext context) {
    userCode = context.getUserCodeClassLoader();
    rows.open(userCode);
    keyRows = DataStructureConverters.getConverter(Rows.type(keys));
    keyRows.open(userCode);
    store = Store.open(settings);
  }

  @Override
  public Collection<RowData> lookup(RowData keyRow) {
    Row key = (Row) keyRows.toExternal(keyRow);
    Conditions conditions = new Conditions(List.of());
    Predicate<@Nullable Object[]> matches = values -> true;
    for (int i = 0; i < keys.size(); i++) {
      Object wanted = FlinkValues.fromFlink(keys.get(i).type(), key.getField(i));
      if (wanted == null) {
        return List.of();
      }
      int index = table.columns().indexOf(keys.get(i));
      conditions.require(keys.get(i).name(), wanted);
      matches = matches.and(values -> wanted.equals(values[index]));
    }
    return table
        .find(conditions)
        .orElseThrow(
            () ->
                new SuppressRestartsException(
                    new FootfallException(
                        "This lookup join would scan the table for every row. "
                            + table.lookupAdvice())))
        .stream()
        .flatMap(read -> read.rows(store, userCode))
        .filter(matches)
        .map(values -> rows.convert(RowKind.INSERT, values))
        .toList();
  }

  @Override
  public void close() {
    if (store != null) {
      store.close();
    }
  }
}
