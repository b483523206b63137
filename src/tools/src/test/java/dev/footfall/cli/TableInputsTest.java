package dev.footfall.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.footfall.local.CommandResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs {@code compute} over a file with several tables. */
class TableInputsTest {
  private static final String DEFINITIONS =
      """
      CREATE TABLE clicks (user_id STRING, event_id STRING, event_time TIMESTAMP_LTZ(3))
      WITH ('connector' = 'footfall', 'topic' = 'clicks', 'format' = 'csv');
      CREATE TABLE unread (user_id STRING, event_time TIMESTAMP_LTZ(3))
      WITH ('connector' = 'footfall', 'topic' = 'unread', 'format' = 'csv');
      CREATE TABLE orders (user_id STRING, event_id STRING, event_time TIMESTAMP_LTZ(3), prices ARRAY<INT>)
      WITH ('connector' = 'footfall', 'topic' = 'orders', 'format' = 'json', 'fields.user_id' = 'buyer');
      CREATE VIEW v AS WITH e AS (
        SELECT user_id, event_type, CAST(NULL AS INT) AS price FROM clicks
        UNION ALL SELECT user_id, event_type, price FROM orders CROSS JOIN UNNEST(prices) AS price)
      SELECT user_id, COUNT(*) FILTER (WHERE event_type = 'clicks') AS clicks, SUM(price) AS spent
      FROM e GROUP BY user_id;
      """;

  @TempDir Path folder;

  @BeforeEach
  void writeFiles() throws IOException {
    Files.writeString(folder.resolve("features.sql"), DEFINITIONS);
    Files.writeString(
        folder.resolve("clicks.csv"),
        "user_id,event_id,event_time\nann,1,2024-03-01\nann,1,2024-03-01\nann,2,2024-03-02\n");
    Files.writeString(
        Files.createDirectory(folder.resolve("day=1")).resolve("orders.jsonl"),
        """
        {"buyer":"ann","event_id":"1","event_time":"2024-03-01","prices":[5,7]}
        {"event_id":"2","event_time":"2024-03-01"}
        """);
    Files.createFile(folder.resolve("empty.jsonl"));
  }

  @Test
  void eachTableReadsItsOwnInputAndIsCountedOnItsOwn() throws IOException {
    CommandResult result = compute("orders=@day=1 clicks=@clicks.csv");

    assertThat(result.lines())
        .containsExactly(
            "{\"user_id\":\"ann\",\"stat:clicks\":2,\"stat:spent\":12,\"meta:as_of\":\"2024-03-02T00:00:00.001Z\"}");
    assertThat(result.err())
        .contains(
            "Read 5 records: 3 accepted, 1 duplicate, 1 rejected",
            "clicks: 2 accepted, 1 duplicate, 0 rejected",
            "orders: 1 accepted, 0 duplicate, 1 rejected",
            "orders.jsonl:2")
        .doesNotContain("Warning");
    assertThat(
            new ObjectMapper()
                .readTree(folder.resolve("report.json").toFile())
                .at("/tables/orders"))
        .hasToString("{\"read\":2,\"accepted\":1,\"duplicate\":0,\"rejected\":1}");
  }

  @Test
  void anEmptyFileStandsForATableWithNoEvents() {
    assertThat(compute("clicks=@clicks.csv orders=@empty.jsonl").lines())
        .singleElement()
        .asString()
        .contains("\"stat:clicks\":2");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          @clicks.csv | TABLE is one of: clicks, unread, orders
          click=@clicks.csv orders=@day=1 | does not start with a table
          clicks=@clicks.csv | v also reads the table orders. Add --input orders=PATH
          clicks=@clicks.csv orders=@day=1 clicks=@clicks.csv | given twice for clicks
          clicks=@clicks.csv orders=@missing.jsonl | missing.jsonl
          """)
  void wrongInputsAreRefused(String inputs, String message) {
    CommandResult result = compute(inputs);

    assertThat(result.status()).isEqualTo(1);
    assertThat(result.out()).isEmpty();
    assertThat(result.err()).contains(message).doesNotContain("Exception");
  }

  /** In the inputs, @ stands for the test's folder. */
  private CommandResult compute(String inputs) {
    return CommandResult.of(
        Stream.concat(
                Stream.of(
                    "compute",
                    "--sql=" + folder.resolve("features.sql"),
                    "--report=" + folder.resolve("report.json")),
                Stream.of(inputs.split(" "))
                    .map(input -> "--input=" + input.replace("@", folder + "/")))
            .toArray(String[]::new));
  }
}
