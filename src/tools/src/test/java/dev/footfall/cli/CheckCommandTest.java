package dev.footfall.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.local.CommandResult;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

class CheckCommandTest {
  @Test
  void listsEachFeatureAndPrintsWarningsToStandardError(@TempDir Path folder) throws Exception {
    Path file =
        Files.writeString(
            folder.resolve("features.sql"),
            """
            CREATE TABLE events (user_id STRING, event_type STRING, event_time TIMESTAMP_LTZ(3), n INT)
            WITH ('connector' = 'footfall', 'topic' = 'shop', 'format' = 'json');
            CREATE VIEW profile AS SELECT user_id,
              AVG(n) AS mean,
              AVG(n) * COUNT(*) FILTER (WHERE event_time >= AGO('2d', '1d')) AS `model:x`
            FROM events GROUP BY user_id;
            """);
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();

    int status =
        new CommandLine(new CheckCommand())
            .setOut(new PrintWriter(out))
            .setErr(new PrintWriter(err))
            .execute("--sql", file.toString());

    assertThat(status).isZero();
    assertThat(out.toString())
        .isEqualToNormalizingNewlines(
            """
            Pipeline main reads json from the topic shop, in the time zone UTC.

            View profile, by user_id STRING
              QUALIFIER  TYPE    AGGREGATE  WINDOW              STATE PER KEY
              stat:mean  INT     AVG        lifetime            1 slice
              model:x    BIGINT  AVG        lifetime            shared with stat:mean
                                 COUNT      >= AGO('2d', '1d')  up to 3 slices
            """);
    assertThat(err.toString()).startsWith("Warning: " + file + ":4: AVG of whole numbers");
  }

  @Test
  void saysWhatARequestViewTakesReadsAndGives(@TempDir Path folder) throws Exception {
    Path file =
        Files.writeString(
            folder.resolve("features.sql"),
            """
            CREATE TABLE events (user_id STRING, event_time TIMESTAMP_LTZ(3), n INT)
            WITH ('connector' = 'footfall', 'topic' = 'shop', 'format' = 'json');
            CREATE VIEW profile AS SELECT user_id, MAX(n) AS most, MIN(n) AS unread FROM events GROUP BY user_id;
            CREATE TABLE asked (user_id STRING NOT NULL, n INT) WITH ('connector' = 'footfall-request');
            CREATE VIEW risk AS SELECT n > most AS unusual FROM asked LEFT JOIN profile USING (user_id);
            """);
    StringWriter out = new StringWriter();

    new CommandLine(new CheckCommand())
        .setOut(new PrintWriter(out))
        .execute("--sql", file.toString());

    assertThat(out.toString().lines())
        .endsWith(
            "Request view risk, over asked",
            "  Takes user_id STRING NOT NULL, n INT",
            "  Reads profile: stat:most",
            "  COLUMN   TYPE",
            "  unusual  BOOLEAN");
  }

  @Test
  void givesTheStateOfInnerGroupsAndOfRankedRows(@TempDir Path folder) throws Exception {
    Path file =
        Files.writeString(
            folder.resolve("features.sql"),
"""
CREATE TABLE events (user_id STRING, event_time TIMESTAMP_LTZ(3), item STRING, n INT)
WITH ('connector' = 'footfall', 'topic' = 'shop', 'format' = 'json');
CREATE VIEW items AS SELECT user_id, MAX(total) AS top FROM (
  SELECT user_id, SUM(n) AS total FROM events WHERE event_time >= AGO('2d', '1d') GROUP BY user_id, item)
GROUP BY user_id;
CREATE VIEW latest AS SELECT user_id, SUM(n) FILTER (WHERE rn <= 5) AS five FROM (
  SELECT *, ROW_NUMBER() OVER (PARTITION BY user_id ORDER BY event_time DESC) AS rn FROM events)
WHERE rn <= 50 GROUP BY user_id;
""");
    StringWriter out = new StringWriter();

    new CommandLine(new CheckCommand())
        .setOut(new PrintWriter(out))
        .execute("--sql", file.toString());

    assertThat(out.toString().lines().map(line -> line.strip().replaceAll(" {2,}", " | ")))
        .containsSubsequence(
            "stat:top | INT | MAX | groups | up to 1 entry for each group",
            "COUNT | >= AGO('2d', '1d') | up to 3 slices, for each group",
            "SUM | >= AGO('2d', '1d') | up to 3 slices, for each group",
            "stat:five | INT | SUM | rows 1 to 5 | 1 total",
            "ROW_NUMBER | lifetime | up to 50 rows");
  }

  @Test
  void warnsOfAScoreThatANullInputWouldLose(@TempDir Path folder) throws Exception {
    Files.copy(
        Path.of("../sql/src/test/resources/models/forest.onnx"), folder.resolve("forest.onnx"));
    Path file =
        Files.writeString(
            folder.resolve("features.sql"),
            """
            CREATE TABLE events (user_id STRING, event_type STRING, event_time TIMESTAMP_LTZ(3), a DOUBLE)
            WITH ('connector' = 'footfall', 'topic' = 'shop', 'format' = 'json');
            CREATE VIEW profile AS SELECT user_id, PREDICT('forest.onnx', SUM(a), MAX(a)) AS score
            FROM events GROUP BY user_id;
            """);

    CommandResult check = CommandResult.of("check", "--sql=" + file);

    assertThat(check.status()).isZero();
    assertThat(check.err()).contains("stat:score", "sql/models/export.py");
  }
}
