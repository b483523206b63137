package dev.footfall.job;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests backfill and erasure with jobs on a real cluster. */
@Tag("slow")
class HistoryIT {
  private static final long START = Instant.parse("2024-03-01T00:00:00Z").toEpochMilli();
  private static final long HOUR = 3_600_000;
  private static final List<String> TABLES =
      List.of("user_profile", "by_product", "user_event_behavior", "user_event_index");
  private static final String COLUMNS = "event_id STRING, product STRING, price DECIMAL(6, 2)";
  private static final String VIEWS =
      """
      CREATE VIEW user_profile AS
      SELECT user_id, COUNT(*) AS n, SUM(price) FILTER (WHERE event_time >= AGO('3d', '1h')) AS spend, LAST_N(product, 3) AS seen
      FROM behavior GROUP BY user_id;
      CREATE VIEW by_product AS SELECT product, user_id, COUNT(*) AS n FROM behavior GROUP BY product, user_id;
      """;

  @TempDir Path folder;

  @Test
  void aBackfillAndAnOverlappingStreamEqualOneStream() throws Exception {
    Random random = new Random(10);
    TreeMap<Long, List<String>> byTime = eventsByTime(random);
    long cutOver = START + 200 * HOUR;
    try (TestPipeline whole = new TestPipeline(folder, Map.of());
        TestPipeline split = new TestPipeline(folder, Map.of())) {
      whole.define(COLUMNS, VIEWS);
      split.define(COLUMNS, VIEWS);
      whole.run("run", "--sql=" + whole.sql, "--input=" + shuffled("all", byTime, random));

      // The second load contains the first load's events again, at other positions in the files.
      split.run(
          "backfill",
          "--sql=" + split.sql,
          "--input=" + shuffled("few", byTime.headMap(START + 50 * HOUR), random),
          "--cut-over=" + cutOver);
      Path history = shuffled("history", byTime.headMap(cutOver + 9 * HOUR), random);
      Files.writeString(
          history.resolve("c.jsonl"), "\n{\"user_id\":\"u1\",\"event_type\":\"pv\"}\n");
      assertThat(
              split
                  .run(
                      "backfill",
                      "--sql=" + split.sql,
                      "--input=" + history,
                      "--cut-over=" + cutOver)
                  .err())
          .contains("c.jsonl:2: ");
      split.run(
          "run",
          "--sql=" + split.sql,
          "--input=" + shuffled("rest", byTime.tailMap(cutOver - 9 * HOUR), random));

      for (String table : TABLES) {
        assertThat(cells(split, table))
            .as(table)
            .hasSizeGreaterThan(29)
            .isEqualTo(cells(whole, table));
      }

      // A backfill of what the topic has already brought changes no feature, and lists no event
      // twice.
      List<String> profiles = cells(whole, "user_profile");
      int listed = whole.run("events", "u1", "--limit=1000").lines().size();
      whole.run("backfill", "--sql=" + whole.sql, "--input=" + history, "--cut-over=" + cutOver);
      assertThat(whole.run("events", "u1", "--limit=1000").lines()).hasSize(listed);
      whole.run(
          "run",
          "--sql=" + whole.sql,
          "--append",
          "--input="
              + Files.writeString(
                  folder.resolve("one.jsonl"), event(null, "new", "pv", START, "p0")));
      assertThat(cells(whole, "user_profile")).hasSize(profiles.size() + 1).containsAll(profiles);
    }
  }

  @Test
  void anErasedUserStaysGoneThroughARestoreAndAReplay() throws Exception {
    try (TestPipeline pipeline =
        new TestPipeline(folder, Map.of("execution.checkpointing.interval", "1 s"))) {
      String sql = "--sql=" + pipeline.sql;
      long now = System.currentTimeMillis();
      pipeline.define(COLUMNS, VIEWS);
      pipeline.run("run", sql, "--detach");
      pipeline.produce(
          0,
          event("1", "gone", "buy", now - HOUR, "hat"),
          event("2", "gone", "pv", now, "cap"),
          event("3", "gone2", "pv", now, "hat"));
      awaitCount(pipeline, "gone2", 1);
      String before = pipeline.run("stop").lines().get(0);
      pipeline.run("run", sql, "--detach");
      pipeline.run("archive", "--where=n >= 1");

      assertThat(pipeline.attempt("erase", "gone").err()).contains("--yes");
      assertThat(pipeline.run("erase", "gone", "--yes").err())
          .contains("3 profile rows, 2 events and 3 archived rows");
      assertNoTrace(pipeline);

      // Adding a feature makes the job rewrite every row that the old state knows.
      pipeline.close();
      pipeline.define(COLUMNS, VIEWS.replace("AS seen", "AS seen, MAX(price) AS most"));
      pipeline.run("run", sql, "--detach", "--from=" + before);
      await()
          .atMost(Duration.ofMinutes(1))
          .until(
              () ->
                  pipeline
                      .run("get", "gone2", "--json")
                      .out()
                      .matches("(?s)(?!.*filling).*most\":1.*"));
      assertNoTrace(pipeline);

      pipeline.close();
      pipeline.run("run", sql, "--detach", "--fresh");
      pipeline.produce(0, event("4", "gone2", "pv", now, "hat"));
      awaitCount(pipeline, "gone2", 2);
      assertNoTrace(pipeline);

      pipeline.produce(0, event("2", "gone", "pv", System.currentTimeMillis(), "new"));
      awaitCount(pipeline, "gone", 1);
      pipeline.run("stop");
      pipeline.run("run", sql, "--detach");
      pipeline.produce(0, event("5", "gone", "pv", System.currentTimeMillis(), "new"));
      awaitCount(pipeline, "gone", 2);
      pipeline.run("verify");
    }
  }

  private static void awaitCount(TestPipeline pipeline, String user, int count) {
    await()
        .atMost(Duration.ofMinutes(1))
        .until(
            () -> pipeline.run("get", user, "--json").out().contains("\"stat:n\":" + count + ","));
  }

  private static void assertNoTrace(TestPipeline pipeline) throws IOException {
    try (Connection hbase = pipeline.hbase()) {
      for (TableName name :
          hbase
              .getAdmin()
              .listTableNamesByNamespace(pipeline.table("any").getNamespaceAsString())) {
        List<String> rows = cells(pipeline, name.getQualifierAsString());
        assertThat(rows)
            .as(name.toString())
            .isNotEmpty()
            .noneMatch(row -> row.matches("(?s).*gone(?!2).*"));
      }
    }
  }

  /**
   * Returns a string for each row of a table, without the source positions and as-of times, which
   * differ between runs.
   */
  private static List<String> cells(TestPipeline pipeline, String name) throws IOException {
    List<String> rows = new ArrayList<>();
    try (Connection hbase = pipeline.hbase();
        Table table = hbase.getTable(pipeline.table(name))) {
      for (Result row : table.getScanner(new Scan())) {
        String key = new String(row.getRow(), ISO_8859_1);
        rows.add(
            (name.equals("user_event_behavior")
                    ? key.replaceFirst("(?s)^(.*?\0\1.{8})s..(p(?=.{12}$)|i.*).*", "$1$2")
                    : key)
                + row.listCells().stream()
                    .map(
                        cell ->
                            Bytes.toString(CellUtil.cloneQualifier(cell))
                                + "="
                                + Bytes.toStringBinary(CellUtil.cloneValue(cell)))
                    .filter(cell -> !cell.startsWith("meta:") && !cell.startsWith("source="))
                    .toList());
      }
    }
    return rows.stream().sorted().toList();
  }

  private Path shuffled(String name, SortedMap<Long, List<String>> byTime, Random random)
      throws IOException {
    List<String> events = new ArrayList<>(byTime.values().stream().flatMap(List::stream).toList());
    Collections.shuffle(events, random);
    Path files = Files.createDirectory(folder.resolve(name));
    Files.write(files.resolve("a.jsonl"), events.subList(0, events.size() / 2));
    Files.write(files.resolve("b.jsonl"), events.subList(events.size() / 2, events.size()));
    return files;
  }

  private static String event(String id, String user, String type, long time, String product) {
    return "{\"event_id\":%s,\"user_id\":\"%s\",\"event_type\":\"%s\",\"event_time\":%d,\"product\":\"%s\",\"price\":1.5,\"app\":1}"
        .formatted(id, user, type, time, product);
  }

  /** Generates events. Half of them have ids, many share a time, and some occur twice. */
  private static TreeMap<Long, List<String>> eventsByTime(Random random) {
    TreeMap<Long, List<String>> byTime = new TreeMap<>();
    for (int i = 0; i < 3_000; i++) {
      long time = START + random.nextInt(240) * HOUR;
      String event =
          event(
              i % 2 == 0 ? "\"e" + i + "\"" : null,
              "u" + random.nextInt(30),
              random.nextBoolean() ? "pv" : "buy",
              time,
              "p" + random.nextInt(4));
      byTime
          .computeIfAbsent(time, unused -> new ArrayList<>())
          .addAll(Collections.nCopies(i % 9 == 0 ? 2 : 1, event));
    }
    return byTime;
  }
}
