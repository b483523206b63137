package dev.footfall.bench;

import java.time.Instant;
import java.util.stream.IntStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.TableDescriptor;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/** The baseline that computes the same features in stock Flink SQL, with no sink. */
record StockSql(BenchCluster flink, Servers servers, BenchReport report) {
  /** Runs the query, checks its values, and returns the seconds that it took. */
  double compute(Feed feed, String backend) throws Exception {
    StreamExecutionEnvironment environment = flink.environment(backend, FootfallVariants.BOUNDED);
    StreamTableEnvironment tables = tables(environment, feed);
    tables
        .toDataStream(tables.sqlQuery(Servers.resource("stock.sql")))
        .filter(row -> EmittedRows.add(row.getFieldAs(0), () -> values(row)))
        .sinkTo(new DiscardingSink<>());
    EmittedRows.clear();
    double seconds = flink.run(environment).seconds();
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
    double seconds = flink.run(environment).seconds();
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
    TableDescriptor.Builder source =
        TableDescriptor.forConnector("kafka")
            .schema(
                Schema.newBuilder()
                    .column("event_id", "STRING")
                    .column("user_id", "STRING")
                    .column("event_type", "STRING")
                    .column("event_time", "BIGINT")
                    .column("product_id", "STRING")
                    .column("category_id", "STRING")
                    .column("price", "DOUBLE")
                    .columnByExpression("arrival", "PROCTIME()")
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

    return tables;
  }
}
