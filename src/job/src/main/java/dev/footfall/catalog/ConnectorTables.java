package dev.footfall.catalog;

import dev.footfall.config.Settings;
import dev.footfall.schema.Column;
import dev.footfall.schema.ViewSchema;
import dev.footfall.store.hbase.StoreSettings;
import dev.footfall.value.ValueType;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.utils.EncodingUtils;

/**
 * Describes stored views as tables of Flink's own HBase connector.
 *
 * <p>A table's options can be printed, shown, and copied into other tables, so they include only
 * the HBase settings that are known to hold no secret. The other settings are withheld until a
 * query is planned.
 */
public final class ConnectorTables {
  private static final String ROW_KEY = "rowkey";
  private static final String CONNECTOR = "hbase-2.2";
  private static final String PROPERTIES = "properties.";
  private static final String QUORUM = "hbase.zookeeper.quorum";

  private static final Set<String> ADDRESS =
      Set.of(
          QUORUM,
          "hbase.zookeeper.property.clientPort",
          "hbase.client.zookeeper.quorum",
          "hbase.client.zookeeper.property.clientPort",
          "hbase.client.bootstrap.servers",
          "hbase.masters",
          "zookeeper.znode.parent");

  private static final Set<String> NOT_SECRET =
      Set.of(
          "hbase.client.keyvalue.maxsize",
          "hbase.client.operation.timeout",
          "hbase.client.pause",
          "hbase.client.registry.impl",
          "hbase.client.retries.number",
          "hbase.client.scanner.caching",
          "hbase.client.scanner.timeout.period",
          "hbase.client.netty.tls.enabled",
          "hbase.client.netty.tls.verify.server.hostname",
          "hbase.master.kerberos.principal",
          "hbase.regionserver.kerberos.principal",
          "hbase.rpc.protection",
          "hbase.rpc.read.timeout",
          "hbase.rpc.timeout",
          "hbase.rpc.write.timeout",
          "hbase.rpc.tls.enabledProtocols",
          "hbase.rpc.tls.protocol",
          "hbase.rpc.tls.keystore.type",
          "hbase.rpc.tls.truststore.type",
          "hbase.security.authentication",
          "zookeeper.recovery.retry",
          "zookeeper.session.timeout");

  private ConnectorTables() {}

  /**
   * Returns the statement that declares {@code PROFILE_KEY} in a session that has not loaded
   * Footfall's module.
   */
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

  /**
   * Returns the HBase client settings that are left out of table options, as they may be secret.
   */
  public static Map<String, String> withheld(Settings settings) {
    Map<String, String> withheld = clientSettings(settings);
    withheld.keySet().removeIf(ConnectorTables::isSafe);
    return withheld;
  }

  /**
   * Adds the withheld settings to a table while a query is being planned. They are added only if
   * the table points to Footfall's own HBase cluster, so that secrets are never sent to another
   * one.
   */
  static ResolvedCatalogTable withSecrets(ResolvedCatalogTable table, Settings settings) {
    Map<String, String> options = new LinkedHashMap<>(table.getOptions());
    Map<String, String> ours = clientSettings(settings);
    if (CONNECTOR.equals(options.get("connector"))
        && !options.containsKey(PROPERTIES + QUORUM)
        && ADDRESS.stream()
            .allMatch(key -> Objects.equals(options.get(option(key)), ours.get(key)))) {
      withheld(settings).forEach((key, value) -> options.putIfAbsent(option(key), value));
    }
    return table.copy(options);
  }

  /**
   * Removes the withheld settings from a user's table, which may have copied them from one of
   * Footfall's tables.
   */
  static CatalogTable withoutSecrets(CatalogTable table, Settings settings) {
    Map<String, String> options = new LinkedHashMap<>(table.getOptions());
    withheld(settings).forEach((key, value) -> options.remove(option(key), value));
    return table.copy(options);
  }

  /**
   * Describes a view as a connector table. Without {@code withCells}, the table has only the row
   * key, and serves as a template for {@code CREATE TABLE ... LIKE}.
   */
  static CatalogTable table(ViewSchema view, Settings settings, boolean withCells) {
    Schema.Builder schema =
        Schema.newBuilder().column(ROW_KEY, DataTypes.STRING().notNull()).primaryKey(ROW_KEY);
    if (withCells) {
      schema.column("cf", Rows.type(cells(view)));
    }
    return CatalogTable.of(schema.build(), null, List.of(), options(view, settings));
  }

  /**
   * Returns a view's cells with types that the connector supports. Arrays, maps and rows become
   * strings, and times are limited to millisecond precision.
   */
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
    cells.add(new Column(ViewSchema.AS_OF, ValueType.INSTANT));
    return cells;
  }

  private static Map<String, String> options(ViewSchema view, Settings settings) {
    Map<String, String> options = new LinkedHashMap<>();
    options.put("connector", CONNECTOR);
    options.put("table-name", settings.get(StoreSettings.NAMESPACE) + ":" + view.name());
    options.put("null-string-literal", "");
    clientSettings(settings)
        .forEach(
            (key, value) -> {
              if (isSafe(key)) {
                options.put(option(key), value);
              }
            });
    return options;
  }

  private static Map<String, String> clientSettings(Settings settings) {
    Map<String, String> client = settings.under("hbase.");
    client.putAll(settings.under("zookeeper."));
    return client;
  }

  private static boolean isSafe(String setting) {
    return ADDRESS.contains(setting) || NOT_SECRET.contains(setting);
  }

  private static String option(String setting) {
    return setting.equals(QUORUM) ? "zookeeper.quorum" : PROPERTIES + setting;
  }
}
