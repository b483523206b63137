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
