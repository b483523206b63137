package dev.footfall.changelog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.footfall.faults.ServerFaults;
import dev.footfall.job.TestPipeline;
import dev.footfall.local.ServerProcesses;
import dev.footfall.local.Service;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Follows a real PostgreSQL table through Debezium, and compares the profiles with its own. */
@Tag("slow")
class DebeziumIT {
  private static final String TABLE =
      """
      SET 'pipeline.name' = '%s';
      CREATE TABLE orders (
        order_id BIGINT, user_id STRING, status STRING, total DECIMAL(12, 2), due_on DATE,
        packed_at TIMESTAMP(3), event_time TIMESTAMP_LTZ(3), note STRING,
        PRIMARY KEY (order_id) NOT ENFORCED
      ) WITH (
        'connector' = 'footfall', 'topic' = '%s', 'format' = 'debezium-json',
        'fields.event_time' = 'created_at'
      );
      CREATE VIEW user_profile AS
      """;

  /** Both systems run this. They differ only in the time column's name, and the window's start. */
  private static final String QUERY =
      """
      SELECT
        user_id,
        COUNT(*) AS order_cnt,
        COUNT(DISTINCT status) AS statuses,
        SUM(order_id) AS id_sum,
        SUM(total) FILTER (WHERE status = 'paid') AS paid,
        MAX(total) FILTER (WHERE %1$s >= %2$s) AS largest_30d,
        MIN(due_on) AS first_due_on,
        MAX(packed_at) AS last_packed_at,
        MIN(%1$s) AS first_created_at,
        SUM(CHAR_LENGTH(note)) AS note_length,
        MAX(SUBSTRING(note FROM 3000 FOR 8)) AS note_excerpt
      FROM orders
      GROUP BY user_id
      """;

  private final RandomOrders orders = new RandomOrders(21);

  @Test
  void theProfilesEqualTheDatabasesAfterARepeatedLogAndAKill(@TempDir Path folder)
      throws Exception {
    try (ServerProcesses servers = new ServerProcesses("debezium");
        TestPipeline pipeline =
            new TestPipeline(
                folder,
                Map.of(
                    "execution.checkpointing.interval", "2 s",
                    "restart-strategy.exponential-delay.max-backoff", "2 s"));
        Postgres postgres = new Postgres(servers)) {
      postgres.run(RandomOrders.TABLE + orders.inserts(300) + orders.transactions(50));
      try (Debezium debezium = new Debezium(servers, postgres, pipeline.settings, pipeline.name)) {
        debezium.awaitStreaming();
        change(postgres, debezium);
        debezium.restart();
        Files.writeString(
            pipeline.sql,
            TABLE.formatted(pipeline.name, debezium.topic)
                + QUERY.formatted("event_time", "AGO('30d', '1d')")
                + ";");
        pipeline.run("run", "--sql=" + pipeline.sql, "--detach", "--parallelism=2");
        change(postgres, debezium);
        awaitEqual(pipeline, postgres);
        Instant midway = Instant.now();
        Map<String, Map<String, Object>> atMidway = profiles(postgres);
        pipeline.awaitCheckpoint();
        assertThat(debezium.repeatedChanges()).isZero();

        change(postgres, debezium);
        debezium.crash();
        try {
          ServerFaults.kill(Service.TASKMANAGER);
          change(postgres, debezium);
        } finally {
          ServerFaults.restore();
        }
        change(postgres, debezium);
        awaitEqual(pipeline, postgres);

        assertThat(debezium.repeatedChanges()).isGreaterThan(1_000);
        assertThat(debezium.operations()).containsOnly("r", "c", "u", "d");
        assertThat(debezium.placeholders()).isGreaterThan(100);

        changeKeysOfLongRows(pipeline, postgres);
        pipeline.awaitCheckpoint();
        assertThat(trainingSet(pipeline, atMidway.keySet(), midway)).isEqualTo(atMidway);
      }
      assertThat(pipeline.run("verify", "--all").err()).contains("Nothing differs.");
    }
  }

  private void changeKeysOfLongRows(TestPipeline pipeline, Postgres postgres) throws Exception {
    postgres.run(
        """
        UPDATE orders SET order_id = order_id + 1000000 WHERE order_id IN
          (SELECT order_id FROM orders ORDER BY CHAR_LENGTH(note) DESC NULLS LAST LIMIT 6);
        """);
    awaitEqual(pipeline, postgres);

    // With this identity, the log has every long value.
    postgres.run(
        """
        ALTER TABLE orders REPLICA IDENTITY FULL;
        UPDATE orders SET order_id = -order_id;
        """);
    awaitEqual(pipeline, postgres);
  }

  /** Changes the table, and waits until Kafka has the last change. */
  private void change(Postgres postgres, Debezium debezium) throws Exception {
    postgres.run(orders.transactions(300) + orders.inserts(1));
    debezium.awaitRow(orders.lastId());
  }

  private static void awaitEqual(TestPipeline pipeline, Postgres postgres) throws Exception {
    Map<String, Map<String, Object>> expected = profiles(postgres);
    assertThat(expected).hasSizeGreaterThan(30);
    await()
        .atMost(Duration.ofMinutes(2))
        .pollInterval(Duration.ofSeconds(1))
        .untilAsserted(
            () ->
                assertThat(byUser(pipeline.run("export", "user_profile").lines()))
                    .containsExactlyInAnyOrderEntriesOf(expected));
  }

  private static Map<String, Map<String, Object>> profiles(Postgres postgres) throws Exception {
    String query = QUERY.formatted("created_at", "now() - INTERVAL '30 days'");
    return byUser(postgres.run("SELECT row_to_json(q) FROM (" + query + ") AS q;"));
  }

  private static Map<String, Map<String, Object>> trainingSet(
      TestPipeline pipeline, Set<String> users, Instant asOf) throws IOException {
    Path labels = pipeline.sql.resolveSibling("labels.jsonl");
    Path output = pipeline.sql.resolveSibling("training.jsonl");
    Files.write(
        labels,
        users.stream()
            .map(user -> "{\"user_id\":\"%s\",\"as_of\":%d}".formatted(user, asOf.toEpochMilli()))
            .toList());
    pipeline.run(
        "training-set", "--sql=" + pipeline.sql, "--labels=" + labels, "--output=" + output);
    return byUser(Files.readAllLines(output));
  }

  private static Map<String, Map<String, Object>> byUser(List<String> rows) {
    return rows.stream()
        .map(TestPipeline::json)
        .collect(Collectors.toMap(row -> row.get("user_id").asText(), DebeziumIT::values));
  }

  /** Returns the values that are not NULL, in a form that does not depend on their spelling. */
  private static Map<String, Object> values(JsonNode row) {
    Map<String, Object> values = new TreeMap<>();
    for (Map.Entry<String, JsonNode> field : row.properties()) {
      String name = field.getKey().substring(field.getKey().indexOf(':') + 1);
      JsonNode value = field.getValue();
      if (!value.isNull() && QUERY.contains(name)) {
        values.put(
            name,
            switch (name) {
              case "last_packed_at" -> LocalDateTime.parse(value.asText().replace(' ', 'T'));
              case "first_created_at" -> OffsetDateTime.parse(value.asText()).toInstant();
              default -> value.isNumber() ? value.decimalValue().stripTrailingZeros() : value;
            });
      }
    }
    return values;
  }
}
