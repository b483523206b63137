package dev.footfall.job;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.footfall.local.CommandResult;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BoundedRunIT {
  private static final String EVENTS =
      """
      {"event_id":"1","user_id":"ann","event_type":"buy","event_time":"2024-03-09 23:59:59","price":5}
      {"event_id":"2","user_id":"ann","event_type":"buy","event_time":"2024-03-10 09:00:00","price":7.5}
      {"event_id":"2","user_id":"ann","event_type":"buy","event_time":"2024-03-10 09:30:00","price":99}
      {"event_id":"3","user_id":"ann","event_type":"buy","event_time":"2024-03-10 12:00:00","price":1}
      {"event_id":"2","user_id":"bob","event_type":"buy","event_time":"2024-03-09 08:00:00","price":2}
      {"event_id":"4","user_id":"cy","event_type":"pv","event_time":"2024-03-10 13:00:00"}
      {"event_id":"5","user_id":"cy","event_type":"pv"}
      """;

  @Test
  void aFileEndsUpInAllThreeTables(@TempDir Path folder) throws Exception {
    try (TestPipeline pipeline = new TestPipeline(folder, Map.of())) {
      pipeline.define(
          "event_id STRING, price DECIMAL(6, 2)",
          """
          CREATE VIEW user_profile AS SELECT user_id,
            SUM(price) FILTER (WHERE event_time >= TODAY()) AS today FROM behavior GROUP BY user_id;
          """);
      String sql = "--sql=" + pipeline.sql;
      String input = "--input=" + Files.writeString(folder.resolve("events.jsonl"), EVENTS);
      Path report = folder.resolve("report.json");

      pipeline.run("run", sql, input, "--as-of=2024-03-10 12:00", "--report=" + report);

      JsonNode counts = TestPipeline.json(Files.readString(report));
      assertThat(counts.toString())
          .startsWith("{\"read\":7,\"accepted\":5,\"duplicate\":1,\"rejected\":1,");
      Map<String, JsonNode> rows = pipeline.export("user_profile");
      assertThat(rows).containsOnlyKeys("ann", "bob");
      assertThat(rows.get("ann").get("stat:today").asDouble()).isEqualTo(7.5);
      assertThat(rows.get("bob").get("stat:today").isNull()).isTrue();
      assertThat(pipeline.run("events", "ann").lines()).hasSize(3);
      assertThat(pipeline.run("users", "--type=buy", "--date=2024-03-09").lines())
          .containsExactlyInAnyOrder("ann", "bob");
      assertThat(pipeline.run("users", "--type=pv", "--date=2024-03-10").lines())
          .containsExactly("cy");

      assertThat(pipeline.run("explain", "ann", "today").out())
          .contains(
              "SUM over 2024-03-10T00:00:00+08:00 <= event_time < 2024-03-10T",
              ": 1 event",
              "2024-03-10T09:00:00+08:00  buy  event_id=2  price=7.50",
              "Recomputed  7.50",
              "They agree.");
      assertThat(pipeline.run("explain", "nobody", "stat:today").out())
          .contains("NULL  (there is no row)");
      assertThat(pipeline.attempt("explain", "ann", "todya").err()).contains("It has: stat:today");
      pipeline.overwrite(
          "user_profile", "ann", "stat:today", Bytes.toBytes(new BigDecimal("1.00")));
      assertThat(pipeline.run("explain", "ann", "today").out())
          .contains("Stored      1.00", "They differ.");

      CommandResult again = pipeline.attempt("run", sql, input);
      assertThat(again.status()).isEqualTo(1);
      assertThat(again.err()).contains("--append");

      pipeline.run("run", sql, input, "--append");
      assertThat(pipeline.export("user_profile").get("ann").get("stat:today").asDouble())
          .isEqualTo(8.5);
    }
  }
}
