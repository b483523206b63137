package dev.footfall.bench;

import dev.footfall.config.Settings;
import dev.footfall.store.hbase.StoreSettings;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.TableDescriptor;
import org.apache.flink.table.api.bridge.java.StreamStatementSet;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;

/**
 * The baseline that computes the same features in stock Flink SQL, with the stock Kafka and HBase
 * connectors.
 */
record StockSql(BenchCluster flink, Servers servers) {
  private static final String SALT = "SUBSTRING(MD5(user_id), 1, 4)";
  private static final String EVENT_ROWS =
      """
      SELECT
        CONCAT(%s, user_id, '-', CAST(9223372036854775807 - event_time AS STRING), '-', CAST(`offset` AS STRING)) AS rowkey,
        ROW(event_type, product_id, category_id, price) AS cf_event
      FROM behavior
      """
          .formatted(SALT);

  BenchCluster.Finished compute(Feed feed, String backend) throws Exception {
    StreamExecutionEnvironment environment = flink.environment(backend, FootfallVariants.BOUNDED);
    StreamTableEnvironment tables = tables(environment, feed);
    tables
        .createStatementSet()
        .add(tables.from("features").insertInto(TableDescriptor.forConnector("blackhole").build()))
        .attachAsDataStream();
    return flink.run(environment);
  }

  /**
   * Runs a job that writes profiles and events to HBase. Unlike Footfall's job, it writes no index.
   */
  BenchCluster.Finished endToEnd(Feed feed) throws Exception {
    Settings settings = servers.freshTables(feed.definitions());
    StreamExecutionEnvironment environment =
        flink.environment(BenchCluster.ROCKSDB, FootfallVariants.BOUNDED);
    StreamTableEnvironment tables = tables(environment, feed);
    List<String> columns = tables.from("features").getResolvedSchema().getColumnNames();
    Table profiles =
        tables.sqlQuery(
            "SELECT CONCAT(%s, '-', user_id) AS rowkey, ROW(%s) AS cf FROM features"
                .formatted(SALT, columns.stream().skip(1).collect(Collectors.joining(", "))));
    StreamStatementSet inserts = tables.createStatementSet();
    insert(inserts, profiles, "user_profile", settings);
    insert(inserts, tables.sqlQuery(EVENT_ROWS), settings.get(StoreSettings.EVENT_TABLE), settings);
    inserts.attachAsDataStream();
    BenchCluster.Finished finished = flink.run(environment);
    servers.dropTables();
    return finished;
  }

  private static void insert(
      StreamStatementSet inserts, Table rows, String table, Settings settings) {
    var family = rows.getResolvedSchema().getColumns().get(1);
    TableDescriptor.Builder sink =
        TableDescriptor.forConnector("hbase-2.2")
            .schema(
                Schema.newBuilder()
                    .column("rowkey", DataTypes.STRING())
                    .column(family.getName(), family.getDataType())
                    .build())
            .option("table-name", settings.get(StoreSettings.NAMESPACE) + ":" + table);
    sink.option(
        "zookeeper.quorum", settings.asMap().getOrDefault("hbase.zookeeper.quorum", "localhost"));
    settings.under("hbase.").forEach((key, value) -> sink.option("properties." + key, value));
    inserts.add(rows.insertInto(sink.build()));
  }

  private StreamTableEnvironment tables(StreamExecutionEnvironment environment, Feed feed) {
    StreamTableEnvironment tables = StreamTableEnvironment.create(environment);
    TableDescriptor.Builder source =
        TableDescriptor.forConnector("kafka")
            .schema(
                Schema.newBuilder()
                    .column("user_id", "STRING")
                    .column("event_type", "STRING")
                    .column("event_time", "BIGINT")
                    .column("product_id", "STRING")
                    .column("category_id", "STRING")
                    .column("price", "DOUBLE")
                    .columnByMetadata("offset", DataTypes.BIGINT(), true)
                    .columnByExpression("ts", "TO_TIMESTAMP_LTZ(event_time, 3)")
                    .watermark("ts", "ts - INTERVAL '0.001' SECOND")
                    .build())
            .format("json")
            .option("topic", feed.topic())
            .option("scan.startup.mode", "earliest-offset")
            .option("scan.bounded.mode", "latest-offset");
    servers
        .settings()
        .kafka()
        .forEach((key, value) -> source.option("properties." + key, (String) value));
    tables.createTemporaryTable("behavior", source.build());
    tables.createTemporaryView("features", tables.sqlQuery(Servers.resource("stock.sql")));
    return tables;
  }
}
