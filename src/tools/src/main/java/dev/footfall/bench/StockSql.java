package dev.footfall.bench;

import java.time.Instant;
import java.util.stream.IntStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.TableDescriptor;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/** The baseline that computes the same features in stock Flink SQL, with no sink. */
record StockSql(BenchCluster flink, Servers servers, BenchReport report) {
  /** The form in which Flink's manual makes a versioned table from a topic of whole rows. */
  private static final String VERSIONED_VIEW =
      """
      CREATE TEMPORARY VIEW product AS
      SELECT product_id, category_id, price, ts
      FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY product_id ORDER BY ts DESC) AS n FROM versions)
      WHERE n = 1
      """;

  /**
   * Notes when the first event leaves the join. The first row would be too late a sign, because the
   * windows take the events in bulk, one window after another.
   */
  public static final class NoteJoined extends ScalarFunction {
    private static final long serialVersionUID = 1;

    public boolean eval(@Nullable Double price) {
      EmittedRows.noteFlowing();
      return price != null;
    }
  }

  /** Runs the query, checks its values, and returns the seconds that it took. */
  double compute(Feed feed, String backend) throws Exception {
    StreamExecutionEnvironment environment = flink.environment(backend, FootfallVariants.BOUNDED);
    return run(environment, tables(environment, feed), Servers.resource("stock.sql"), feed);
  }

  /** Like {@link #compute}, with the prices and categories of a temporal join to the catalogue. */
  double joined(Feed feed, Catalogue catalogue, String backend) throws Exception {
    StreamExecutionEnvironment environment = flink.environment(backend, FootfallVariants.BOUNDED);
    StreamTableEnvironment tables = tables(environment, feed);
    tables.createTemporaryTable(
        "versions",
        topic(
            catalogue.topic(),
            Schema.newBuilder()
                .column("product_id", "STRING")
                .column("category_id", "STRING")
                .column("price", "DOUBLE")
                .column("version_time", "BIGINT")
                .columnByExpression("ts", "TO_TIMESTAMP_LTZ(version_time, 3)")));
    tables.executeSql(VERSIONED_VIEW);
    tables.createTemporarySystemFunction("NOTE_JOINED", NoteJoined.class);
    String query =
        Servers.resource("stock.sql")
            .replace("FROM first_copies", "FROM (" + Servers.resource("stock-joined.sql") + ")");
    return run(environment, tables, query, feed);
  }

  private double run(
      StreamExecutionEnvironment environment,
      StreamTableEnvironment tables,
      String query,
      Feed feed)
      throws Exception {
    tables
        .toDataStream(tables.sqlQuery(query))
        .filter(row -> EmittedRows.add(row.getFieldAs(0), () -> values(row)))
        .sinkTo(new DiscardingSink<>());
    EmittedRows.clear();
    double seconds = flink.run(environment);
    report.checked(feed.expected().checkAtLastEvents(EmittedRows::valuesOf));
    return seconds;
  }

  /** Like {@link #compute}, for the two GROUP BYs of stock-nested.sql on RocksDB. */
  double nested(Feed feed) throws Exception {
    StreamExecutionEnvironment environment =
        flink.environment(BenchCluster.ROCKSDB, FootfallVariants.BOUNDED);
    StreamTableEnvironment tables = tables(environment, feed);
    tables
        .toChangelogStream(
            tables.sqlQuery(Servers.resource("stock-nested.sql")),
            Schema.newBuilder().build(),
            ChangelogMode.upsert())
        .filter(
            row ->
                EmittedRows.add(
                    row.getFieldAs(0),
                    () -> IntStream.range(1, row.getArity()).mapToObj(row::getField).toArray()))
        .sinkTo(new DiscardingSink<>());
    EmittedRows.clear();
    double seconds = flink.run(environment);
    report.checked(
        feed.expected().of(NestedValues::nested).checkWithoutExpiry(EmittedRows::valuesOf));
    return seconds;
  }

  /** Returns a row's features, in the types that Footfall gives them. */
  private static @Nullable Object[] values(Row row) {
    @Nullable Object[] values = new Object[row.getArity() - 1];
    for (int i = 0; i < values.length; i++) {
      Object field = row.getField(i + 1);
      values[i] = field instanceof Integer count ? Long.valueOf(count) : field;
    }
    values[values.length - 1] = Instant.ofEpochMilli(row.<Long>getFieldAs(values.length));
    return values;
  }

  private StreamTableEnvironment tables(StreamExecutionEnvironment environment, Feed feed) {
    StreamTableEnvironment tables = StreamTableEnvironment.create(environment);
    tables.createTemporaryTable(
        "behavior",
        topic(
            feed.topic(),
            Schema.newBuilder()
                .column("event_id", "STRING")
                .column("user_id", "STRING")
                .column("event_type", "STRING")
                .column("event_time", "BIGINT")
                .column("product_id", "STRING")
                .column("category_id", "STRING")
                .column("price", "DOUBLE")
                .columnByExpression("arrival", "PROCTIME()")
                .columnByExpression("ts", "TO_TIMESTAMP_LTZ(event_time, 3)")));
    return tables;
  }

  private TableDescriptor topic(String topic, Schema.Builder columns) {
    TableDescriptor.Builder source =
        TableDescriptor.forConnector("kafka")
            .schema(columns.watermark("ts", "ts - INTERVAL '0.001' SECOND").build())
            .format("json")
            .option("topic", topic)
            .option("scan.startup.mode", "earliest-offset")
            .option("scan.bounded.mode", "latest-offset");
    servers
        .settings()
        .kafka()
        .forEach((key, value) -> source.option("properties." + key, (String) value));
    return source.build();
  }
}
