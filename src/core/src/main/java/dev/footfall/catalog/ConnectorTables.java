package dev.footfall.catalog;

import dev.footfall.config.Settings;
import dev.footfall.feature.Column;
import dev.footfall.feature.ViewSchema;
import dev.footfall.store.ProfileJson;
import dev.footfall.store.StoreSettings;
import dev.footfall.value.ValueType;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.utils.EncodingUtils;

/** Stored views as Flink's own HBase connector sees them. */
public final class ConnectorTables {
  private static final String ROW_KEY = "rowkey";

  private ConnectorTables() {}

  /** The statement that declares {@code PROFILE_KEY} where our module is not loaded. */
  public static String functionDdl() {
    return "CREATE TEMPORARY FUNCTION IF NOT EXISTS PROFILE_KEY AS '"
        + ProfileKey.class.getName()
        + "';";
  }

  public static String ddl(ViewSchema view, Settings settings) {
    return """
        CREATE TEMPORARY TABLE %s (
          %s STRING,
          cf ROW<
            %s
          >,
          PRIMARY KEY (%2$s) NOT ENFORCED
        ) WITH (
          %s
        );"""
        .formatted(
            EncodingUtils.escapeIdentifier(view.name()),
            ROW_KEY,
            cells(view).stream()
                .map(cell -> EncodingUtils.escapeIdentifier(cell.name()) + " " + cell.type())
                .collect(Collectors.joining(",\n    ")),
            options(view, settings).entrySet().stream()
                .map(
                    option ->
                        "'%s' = '%s'"
                            .formatted(
                                EncodingUtils.escapeSingleQuotes(option.getKey()),
                                EncodingUtils.escapeSingleQuotes(option.getValue())))
                .collect(Collectors.joining(",\n  ")));
  }

  /** With every stored cell, or with the row key alone for a table to be declared LIKE it. */
  static CatalogTable table(ViewSchema view, Settings settings, boolean withCells) {
    Schema.Builder schema =
        Schema.newBuilder().column(ROW_KEY, DataTypes.STRING().notNull()).primaryKey(ROW_KEY);
    if (withCells) {
      schema.column("cf", Rows.type(cells(view)));
    }
    return CatalogTable.of(schema.build(), null, List.of(), options(view, settings));
  }

  /** The connector takes no collections, and no time finer than a millisecond. */
  private static List<Column> cells(ViewSchema view) {
    List<Column> cells = new ArrayList<>();
    for (Column feature : view.features()) {
      ValueType type = feature.type();
      ValueType readable =
          switch (type.kind()) {
            case ARRAY, MAP, ROW -> ValueType.STRING;
            case TIME, TIMESTAMP, TIMESTAMP_LTZ ->
                ValueType.of(type.kind(), Math.min(3, type.precision()), 0);
            default -> type;
          };
      cells.add(new Column(feature.name(), readable));
    }
    cells.add(new Column(ProfileJson.AS_OF, ValueType.INSTANT));
    return cells;
  }

  private static Map<String, String> options(ViewSchema view, Settings settings) {
    Map<String, String> hbase = settings.under("hbase.");
    hbase.putAll(settings.under("zookeeper."));
    Map<String, String> options = new LinkedHashMap<>();
    options.put("connector", "hbase-2.2");
    options.put("table-name", settings.get(StoreSettings.NAMESPACE) + ":" + view.name());
    Optional.ofNullable(hbase.remove("hbase.zookeeper.quorum"))
        .ifPresent(quorum -> options.put("zookeeper.quorum", quorum));
    options.put("null-string-literal", "");
    hbase.forEach((key, value) -> options.put("properties." + key, value));
    return options;
  }
}
