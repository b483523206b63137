package dev.footfall.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Follows events with no user from Parquet and CSV files through every part that reads them. */
@Tag("slow")
class AnonymousEventsIT {
  private static final String DEFINITIONS =
      """
      SET 'pipeline.name' = '%1$s';
      CREATE TABLE sales (user_id STRING, event_type STRING, event_time TIMESTAMP_LTZ(3),
        event_id STRING, item STRING, note STRING)
      WITH ('connector' = 'footfall', 'topic' = '%1$s', 'format' = 'csv',
        'csv.escape-character' = '\\', 'anonymous-events' = 'true');
      CREATE VIEW user_profile AS SELECT user_id, COUNT(*) AS n FROM sales GROUP BY user_id;
      CREATE VIEW items AS SELECT item, COUNT(*) AS n, COUNT(DISTINCT user_id) AS buyers %2$s
      FROM sales GROUP BY item;
      """;

  private static final String RECENT =
      """
      SELECT user_id, 'buy' AS event_type, TIMESTAMPTZ '2024-03-10 10:00:00Z' AS event_time, event_id, item, note
      FROM (VALUES ('7.0', 'e1', 'mug', ''), (NULL, 'e2', 'mug', NULL), ('', 'e3', 'mug', 'x'),
        (NULL, 'e2', 'mug', NULL), (NULL, NULL, 'pen', ''), (NULL, NULL, 'pen', ''))
        AS t(user_id, event_id, item, note)
      """;

  private static final String OLD =
      """
      user_id,event_type,event_time,event_id,item,note
      ,buy,2024-02-01,e0,mug,"10\\" tall"
      ,buy,2024-02-01,,pen,
      """;

  @TempDir Path folder;

  @Test
  void theyCountForTheirProductAndForNoUser() throws Exception {
    try (TestPipeline pipeline = new TestPipeline(folder, Map.of());
        Connection duck = DriverManager.getConnection("jdbc:duckdb:")) {
      String sql = "--sql=" + pipeline.sql;
      Path lake = folder.resolve("lake");
      duck.createStatement()
          .execute(
              "COPY (%s) TO '%s' (FORMAT parquet, PARTITION_BY (item))".formatted(RECENT, lake));
      Files.writeString(pipeline.sql, DEFINITIONS.formatted(pipeline.name, ""));

      pipeline.run("backfill", sql, "--input=" + file("old.csv", OLD), "--cut-over=2024-03-01");
      pipeline.run("run", sql, "--input=" + lake);

      assertThat(values(pipeline, "items", "stat:n")).isEqualTo(Map.of("mug", "4", "pen", "3"));
      assertThat(values(pipeline, "items", "stat:buyers"))
          .isEqualTo(Map.of("mug", "1", "pen", "0"));
      assertThat(values(pipeline, "user_profile", "stat:n")).isEqualTo(Map.of("7.0", "1"));
      assertThat(pipeline.run("users", "--type=buy", "--date=2024-03-10").lines())
          .containsExactly("7.0");
      assertThat(pipeline.run("users", "--type=buy", "--date=2024-02-01").lines()).isEmpty();
      pipeline.run("verify", sql);
      pipeline.run("verify", sql, "--all");

      // The view has a row under 7.0, so that is the key, and not pandas' spelling of 7.
      pipeline.run(
          "import", "--view=user_profile", "--input=" + file("ages.csv", "user_id,age\n7.0,30\n"));
      assertThat(values(pipeline, "user_profile", "base:age")).isEqualTo(Map.of("7.0", "30"));
      pipeline.run(
          "import", "--view=user_profile", "--input=" + file("ages.csv", "user_id,age\n8.0,40\n"));
      assertThat(values(pipeline, "user_profile", "base:age")).containsEntry("8", "40");

      Files.writeString(
          pipeline.sql, DEFINITIONS.formatted(pipeline.name, ", COUNT(note) AS notes"));
      Path set = folder.resolve("set.csv");
      pipeline.run(
          "training-set",
          sql,
          "--view=items",
          "--labels=" + file("labels.csv", "item,as_of\nmug,2024-03-11\npen,2024-03-11\n"),
          "--allow-incomplete",
          "--output=" + set);
      assertThat(Files.readAllLines(set))
          .endsWith("mug,2024-03-11T00:00:00Z,4,1,3", "pen,2024-03-11T00:00:00Z,3,0,2");

      pipeline.run("run", sql, "--detach");
      pipeline.run("send", sql, "--input=" + lake);
      await()
          .atMost(Duration.ofMinutes(2))
          .untilAsserted(
              () ->
                  assertThat(values(pipeline, "items", "stat:notes"))
                      .isEqualTo(Map.of("mug", "3", "pen", "4")));
    }
  }

  private Path file(String name, String text) throws IOException {
    return Files.writeString(folder.resolve(name), text);
  }

  private static Map<String, String> values(TestPipeline pipeline, String view, String qualifier) {
    Map<String, String> values = new TreeMap<>();
    pipeline.export(view).forEach((key, row) -> values.put(key, row.path(qualifier).asText()));
    return values;
  }
}
