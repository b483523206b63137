package dev.footfall.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.footfall.pipeline.topic.Topics;
import dev.footfall.sql.DefinitionCompiler;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * A pipeline over several topics, with the events that a test has sent to each and the values that
 * they should give.
 */
public final class ShopTables implements AutoCloseable {
  private static final String TABLES =
      """
      SET 'pipeline.name' = '%1$s';
      CREATE TABLE clicks (event_id STRING, user_id STRING, event_type STRING, event_time TIMESTAMP_LTZ(3))
      WITH ('connector' = 'footfall', 'topic' = '%1$s_clicks', 'format' = 'json');
      CREATE TABLE orders (event_id STRING, user_id BIGINT, amount INT, event_time TIMESTAMP_LTZ(3))
      WITH ('connector' = 'footfall', 'topic' = '%1$s_orders', 'format' = 'csv');
      CREATE TABLE refunds (user_id STRING, amounts ARRAY<BIGINT>, event_time TIMESTAMP_LTZ(3))
      WITH ('connector' = 'footfall', 'topic' = '%1$s_refunds', 'format' = 'json', 'fields.user_id' = 'customer.id');
      """;
  private static final String VIEW =
      """
      CREATE VIEW user_profile AS
      WITH everything AS (
        SELECT user_id, event_time, 'click' AS kind, 0 AS amount FROM clicks
        UNION ALL SELECT CAST(user_id AS STRING), event_time, event_type, amount FROM orders
        %s)
      SELECT user_id,
        COUNT(*) AS n,
        SUM(amount) AS net,
        COUNT(*) FILTER (WHERE kind = 'click') AS clicks,
        COUNT(*) FILTER (WHERE kind = 'orders' AND event_time >= AGO('2d')) AS orders_2d,
        COUNT(*) FILTER (WHERE event_time >= AGO('12h')) AS n_12h,
        COUNT(*) FILTER (WHERE event_time >= AGO('2s')) AS n_2s
      FROM everything GROUP BY user_id;
      """;
  private static final String REFUNDS =
      "UNION ALL SELECT user_id, event_time, 'refund', -part FROM refunds CROSS JOIN UNNEST(amounts) AS part";

  /** One row of the union. */
  private record Row(String user, String kind, long amount, long time) {}

  public final TestPipeline pipeline;
  public final String sql;
  private final KafkaProducer<String, String> producer;
  private final List<Row> rows = new ArrayList<>();
  private boolean countsRefunds;

  public ShopTables(Path folder) {
    pipeline =
        new TestPipeline(
            folder,
            Map.of(
                "execution.checkpointing.interval",
                "1 s",
                "footfall.topic.partitions",
                "2",
                "restart-strategy.exponential-delay.max-backoff",
                "2 s"));
    sql = "--sql=" + pipeline.sql;
    producer =
        new KafkaProducer<>(
            pipeline.settings.kafka(), new StringSerializer(), new StringSerializer());
  }

  /**
   * Writes the file, and creates the topics. The table of refunds is always there, but its branch
   * need not be.
   */
  public void define(boolean withRefunds) throws IOException {
    countsRefunds = withRefunds;
    Files.writeString(
        pipeline.sql, TABLES.formatted(pipeline.name) + VIEW.formatted(withRefunds ? REFUNDS : ""));
    try (Topics topics = new Topics(pipeline.settings)) {
      DefinitionCompiler.compile(pipeline.sql).tables().forEach(topics::ensure);
    }
  }

  public void click(int id, int user, long time) {
    send(
        "clicks",
        "{\"event_id\":\"e%d\",\"user_id\":\"%d\",\"event_type\":\"pv\",\"event_time\":%d}"
            .formatted(id, user, time));
    rows.add(new Row("" + user, "click", 0, time));
  }

  /** Orders take their ids from the same numbers as clicks. */
  public void order(int id, int user, int amount, long time) {
    send("orders", "e%d,%d,%d,%d".formatted(id, user, amount, time));
    expectOrder(user, amount, time);
  }

  public void expectOrder(int user, int amount, long time) {
    rows.add(new Row("" + user, "order", amount, time));
  }

  public void refund(int user, long time, Long... amounts) {
    send(
        "refunds",
        "{\"customer\":{\"id\":\"%d\"},\"amounts\":%s,\"event_time\":%d}"
            .formatted(user, List.of(amounts), time));
    Stream.of(amounts).forEach(amount -> rows.add(new Row("" + user, "refund", -amount, time)));
  }

  public void send(String table, String record) {
    producer.send(new ProducerRecord<>(pipeline.name + "_" + table, record));
  }

  public void forget(int user) {
    rows.removeIf(row -> row.user().equals("" + user));
  }

  /**
   * Waits until every value is right. The window of two seconds empties only if the clock moves
   * with no events.
   */
  public void awaitExact() {
    producer.flush();
    long now = System.currentTimeMillis();
    Map<String, List<Long>> expected = new TreeMap<>();
    rows.stream()
        .filter(row -> countsRefunds || !row.kind().equals("refund"))
        .collect(Collectors.groupingBy(Row::user))
        .forEach(
            (user, own) ->
                expected.put(
                    user,
                    List.of(
                        (long) own.size(),
                        own.stream().mapToLong(Row::amount).sum(),
                        own.stream().filter(row -> row.kind().equals("click")).count(),
                        own.stream()
                            .filter(
                                row ->
                                    row.kind().equals("order")
                                        && row.time() > now - Duration.ofDays(2).toMillis())
                            .count(),
                        own.stream()
                            .filter(row -> row.time() > now - Duration.ofHours(12).toMillis())
                            .count(),
                        0L)));
    await()
        .atMost(Duration.ofMinutes(3))
        .pollInterval(Duration.ofMillis(500))
        .untilAsserted(() -> assertThat(stored()).isEqualTo(expected));
  }

  private Map<String, List<Long>> stored() {
    Map<String, List<Long>> stored = new TreeMap<>();
    pipeline
        .export("user_profile")
        .forEach(
            (user, row) ->
                stored.put(
                    user,
                    Stream.of("n", "net", "clicks", "orders_2d", "n_12h", "n_2s")
                        .map(name -> row.path("stat:" + name).asLong(-1))
                        .toList()));
    return stored;
  }

  @Override
  public void close() throws Exception {
    producer.close();
    pipeline.close();
  }
}
