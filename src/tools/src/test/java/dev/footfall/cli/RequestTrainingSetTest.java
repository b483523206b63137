package dev.footfall.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.footfall.local.CommandResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs {@code training-set} for request views over files. */
class RequestTrainingSetTest {
  private static final long START = Instant.parse("2024-03-01T00:00:00Z").toEpochMilli();
  private static final long MINUTE = 60_000;
  private static final String SQL =
      """
      CREATE TABLE clicks (user_id STRING, event_time TIMESTAMP_LTZ(3), seen TIMESTAMP_LTZ(3), category STRING, price INT)
      WITH ('connector' = 'footfall', 'topic' = 'clicks', 'format' = 'csv');
      CREATE TABLE items (id INT, category STRING, parent INT, price INT, seen TIMESTAMP_LTZ(3),
        twice AS price * 2, PRIMARY KEY (id) NOT ENFORCED)
      WITH ('connector' = 'footfall', 'topic' = 'items', 'format' = 'debezium-json');
      CREATE VIEW users AS
      SELECT user_id, COUNT(*) FILTER (WHERE event_time >= AGO('10m')) AS lately, MAX(event_time) AS latest
      FROM clicks GROUP BY user_id;
      CREATE VIEW pairs AS
      SELECT user_id, category, SUM(price) AS spent FROM clicks GROUP BY user_id, category HAVING COUNT(*) > 2;
      CREATE VIEW categories AS SELECT category, COUNT(*) AS clicks FROM clicks GROUP BY category;
      CREATE VIEW stock AS SELECT category, COUNT(*) AS items FROM items GROUP BY category;

      CREATE TABLE asked (user_id STRING, item INT, category STRING, x DOUBLE) WITH ('connector' = 'footfall-request');
      CREATE VIEW ranked AS
      SELECT r.item, u.lately, TIMESTAMPDIFF(MINUTE, u.latest, NOW()) AS idle, i.twice, p.price AS parent_price,
        c.spent, s.items, PREDICT('line.onnx', r.x, u.lately) AS score, best.price AS best_price
      FROM asked AS r
      LEFT JOIN users AS u ON u.user_id = r.user_id
      LEFT JOIN items AS i ON i.id = r.item
      LEFT JOIN items AS p ON p.id = i.parent
      LEFT JOIN pairs AS c ON c.user_id = r.user_id AND c.category = i.category
      LEFT JOIN stock AS s ON s.category = p.category
      LEFT JOIN items AS best ON best.id = CAST(FLOOR(PREDICT('line.onnx', r.x, u.lately) * 3) AS INT);
      CREATE VIEW counted AS
      SELECT u.latest IS NOT NULL AS known, c.clicks FROM asked AS r
      LEFT JOIN users AS u ON u.user_id = r.user_id LEFT JOIN categories AS c ON c.category = r.category;
      CREATE VIEW alone AS SELECT item, 12 / item AS share, CAST(NOW() AS DATE) AS today FROM asked;

      CREATE TABLE shops (id INT, stars MAP<STRING, INT>, PRIMARY KEY (id) NOT ENFORCED)
      WITH ('connector' = 'footfall', 'topic' = 'shops', 'format' = 'debezium-json');
      CREATE TABLE visit (shop INT, tastes MAP<STRING, INT>) WITH ('connector' = 'footfall-request');
      CREATE VIEW listed AS SELECT MAP_VALUES(r.tastes) AS sent, MAP_KEYS(s.stars) AS kept
      FROM visit AS r LEFT JOIN shops AS s ON s.id = r.shop;
      """;

  /** The model's coefficients are those that fit scikit-learn's own predictions. */
  private static final String REFERENCE =
      """
      WITH known AS (SELECT c.*, n, as_of FROM labels JOIN clicks c USING (user_id) WHERE greatest(event_time, seen) < as_of),
      versions AS (
        SELECT i.*, n FROM labels JOIN items i ON time < as_of AND (deleted OR seen < as_of)
        QUALIFY row_number() OVER (PARTITION BY n, id ORDER BY time DESC, lsn DESC) = 1),
      live AS (SELECT * FROM versions WHERE NOT deleted),
      users AS (
        SELECT *, 0.58678883 + 0.17948853 * x - 0.23904619 * lately AS score FROM (
          SELECT l.*, (l.as_of - (SELECT max(event_time) FROM known k WHERE k.n = l.n)) // 60000 AS idle,
            CASE WHEN user_id IS NOT NULL THEN
              (SELECT count(*) FROM known k WHERE k.n = l.n AND event_time >= k.as_of - 600000) END AS lately
          FROM labels l))
      SELECT u.n, u.item, lately, idle, i.price * 2 AS twice, p.price AS parent_price,
        (SELECT CASE WHEN count(*) > 2 THEN sum(price) END FROM known k WHERE k.n = u.n AND k.category = i.category) AS spent,
        CASE WHEN p.category IS NOT NULL THEN
          (SELECT count(*) FROM live s WHERE s.n = u.n AND s.category = p.category) END AS items,
        score, best.price AS best_price
      FROM users u
      LEFT JOIN live i ON i.n = u.n AND i.id = u.item
      LEFT JOIN live p ON p.n = u.n AND p.id = i.parent
      LEFT JOIN live best ON best.n = u.n AND best.id = floor(score * 3)
      ORDER BY u.n""";

  @TempDir Path folder;

  private final Random random = new Random(22);

  @Test
  void eachLabelGetsWhatDuckDbComputesFromTheDataKnownBeforeIt() throws Exception {
    write("clicks.csv", "user_id,event_time,seen,category,price", 400, i -> click());
    write("items.jsonl", "", 150, this::version);
    write("labels.csv", "n,user_id,item,x,as_of", 1_300, this::label);

    CommandResult result =
        run(
            "ranked",
            "set.parquet",
            input("clicks.csv"),
            input("items.jsonl"),
            "--as-known",
            "--arrival=seen");

    assertThat(result.err()).contains("Read 550 records", "Wrote 1,300 rows");
    try (Connection duck = DriverManager.getConnection("jdbc:duckdb:");
        Statement sql = duck.createStatement()) {
      sql.execute(
          """
          CREATE TABLE clicks AS FROM '@/clicks.csv';
          CREATE TABLE labels AS FROM '@/labels.csv';
          CREATE TABLE items AS SELECT coalesce(after.id, before.id) AS id, after.category, after.parent, after.price,
            after.seen, source.ts_ms AS time, source.lsn, op = 'd' AS deleted FROM '@/items.jsonl'"""
              .replace("@", folder.toString()));
      assertClose(
          columns(sql, "SELECT * EXCLUDE (user_id, x, as_of) FROM '" + folder + "/set.parquet'"),
          columns(sql, REFERENCE));
    }
  }

  @Test
  void eachIdThatPandasWroteAsAFloatFindsItsEventsInEitherSpelling() throws IOException {
    Files.writeString(
        folder.resolve("clicks.csv"),
        """
        user_id,event_time,seen,category,price
        41.0,2024-03-01,,7,1
        42,2024-03-01,,7,1
        42,2024-03-01,,8.0,1
        """);
    Files.writeString(
        folder.resolve("labels.csv"),
        """
        user_id,category,as_of
        41.0,7.0,2024-03-02
        42.0,8.0,2024-03-02
        41.0,8.0,2024-02-02
        43.0,9.0,2024-03-02
        ,7.0,2024-03-02
        42.0,,2024-03-02
        """);

    CommandResult result = run("counted", "set.csv", input("clicks.csv"));

    assertThat(result.err())
        .contains(
            "3 had no earlier event of their key in users",
            "3 had no earlier event of their key in categories");
    assertThat(folder.resolve("set.csv"))
        .hasContent(
            """
            user_id,category,as_of,known,clicks
            41.0,7,2024-03-02T00:00:00Z,true,2
            42,8.0,2024-03-02T00:00:00Z,true,1
            41.0,8.0,2024-02-02T00:00:00Z,false,0
            43,9,2024-03-02T00:00:00Z,false,0
            ,7,2024-03-02T00:00:00Z,false,2
            42,,2024-03-02T00:00:00Z,true,
            """);
  }

  @Test
  void aViewWithNoJoinsNeedsNoEvents() throws IOException {
    Files.writeString(folder.resolve("labels.csv"), "item,as_of\n4,2024-03-02\n0,2024-03-03\n");

    CommandResult result = run("alone", "set.jsonl");

    assertThat(result.err()).contains("1 values are NULL because an expression threw");
    assertThat(folder.resolve("set.jsonl"))
        .hasContent(
            """
            {"item":4,"as_of":"2024-03-02T00:00:00Z","share":3,"today":"2024-03-02"}
            {"item":0,"as_of":"2024-03-03T00:00:00Z","share":null,"today":"2024-03-03"}
            """);
  }

  /** A request keeps their order, and a stored row has them sorted. */
  @Test
  void aMapsEntriesAreInTheServersOrder() throws IOException {
    Files.writeString(
        folder.resolve("shops.jsonl"),
        """
        {"op":"c","after":{"id":1,"stars":{"z":5,"y":4}},"source":{"ts_ms":1709251200000}}
        """);
    Files.writeString(
        folder.resolve("labels.csv"),
        """
        shop,tastes,as_of
        1,"{""b"":2,""a"":1}",2024-03-02
        """);

    run("listed", "set.jsonl", input("shops.jsonl"));

    assertThat(folder.resolve("set.jsonl"))
        .content()
        .contains("\"sent\":[2,1],\"kept\":[\"y\",\"z\"]");
  }

  @Test
  void aJoinedTableNeedsItsFile() throws IOException {
    write("clicks.csv", "user_id,event_time,seen,category,price", 1, i -> click());
    write("labels.csv", "n,user_id,item,x,as_of", 1, this::label);

    assertThat(run("ranked", "set.csv", input("clicks.csv")).err())
        .contains("ranked also reads the table items. Add --input items=PATH");
    assertThat(folder.resolve("set.csv")).doesNotExist();
  }

  @Test
  void aMistypedOrMissingViewIsAnsweredWithTheRequestViewsToo() throws IOException {
    assertThat(run("rank", "set.csv").err())
        .contains("There is no view 'rank'", "stock, ranked, counted, alone");
    CommandResult unnamed =
        CommandResult.of(
            "training-set",
            "--sql=" + folder.resolve("f.sql"),
            "--labels=l",
            "--output=" + folder.resolve("set.csv"));
    assertThat(unnamed.err()).contains("Choose a view with --view", "stock, ranked, counted");
  }

  private static void assertClose(List<List<Double>> actual, List<List<Double>> expected) {
    assertThat(actual).hasSameSizeAs(expected);
    for (int column = 0; column < expected.size(); column++) {
      List<Double> values = expected.get(column);
      assertThat(values.stream().filter(value -> !value.isNaN()).distinct())
          .as("the variety of column %d", column)
          .hasSizeGreaterThan(5);
      assertThat(unboxed(actual.get(column)))
          .as("column %d", column)
          .containsExactly(unboxed(values), within(1e-4));
    }
  }

  private static double[] unboxed(List<Double> values) {
    return values.stream().mapToDouble(Double::doubleValue).toArray();
  }

  /** Returns the values of each column, with NaN for NULL. */
  private static List<List<Double>> columns(Statement sql, String query) throws SQLException {
    try (ResultSet rows = sql.executeQuery(query)) {
      List<List<Double>> columns =
          Stream.<List<Double>>generate(ArrayList::new)
              .limit(rows.getMetaData().getColumnCount())
              .toList();
      while (rows.next()) {
        for (int i = 0; i < columns.size(); i++) {
          columns
              .get(i)
              .add(
                  rows.getObject(i + 1) instanceof Number number
                      ? number.doubleValue()
                      : Double.NaN);
        }
      }
      return columns;
    }
  }

  private String click() {
    long time = time();
    return "u%d,%d,%d,c%d,%d"
        .formatted(random.nextInt(10), time, arrival(time), random.nextInt(4), random.nextInt(100));
  }

  private String version(int lsn) {
    long time = time();
    int id = random.nextInt(20);
    String change =
        random.nextInt(6) == 0
            ? "'op':'d','before':{'id':%d}".formatted(id)
            : "'op':'u','after':{'id':%d,'category':%s,'parent':%s,'price':%d,'seen':%d}"
                .formatted(
                    id,
                    orNull("'c" + random.nextInt(4) + "'"),
                    orNull(random.nextInt(22)),
                    random.nextInt(100),
                    arrival(time));
    return "{%s,'source':{'ts_ms':%d,'lsn':%d}}".formatted(change, time, lsn).replace('\'', '"');
  }

  private String label(int number) {
    return "%d,%s,%s,%s,%d"
        .formatted(
            number,
            Objects.toString(orNull("u" + random.nextInt(12)), ""),
            Objects.toString(orNull(random.nextInt(22)), ""),
            Objects.toString(orNull(random.nextInt(25)), ""),
            time());
  }

  private Object orNull(Object value) {
    return random.nextInt(10) == 0 ? null : value;
  }

  /** With so few instants, versions, events and labels often share one. */
  private long time() {
    return START + random.nextInt(40) * MINUTE;
  }

  private long arrival(long time) {
    return time + random.nextInt(-2, 8) * MINUTE;
  }

  private void write(String file, String header, int count, IntFunction<String> line)
      throws IOException {
    Files.write(
        folder.resolve(file),
        Stream.concat(header.lines(), IntStream.range(0, count).mapToObj(line)).toList());
  }

  private String input(String file) {
    return "--input=" + file.substring(0, file.indexOf('.')) + "=" + folder.resolve(file);
  }

  private CommandResult run(String view, String output, String... options) throws IOException {
    Files.copy(Path.of("../sql/src/test/resources/models/line.onnx"), folder.resolve("line.onnx"));
    return CommandResult.of(
        Stream.concat(
                Stream.of(
                    "training-set",
                    "--sql=" + Files.writeString(folder.resolve("f.sql"), SQL),
                    "--view=" + view,
                    "--labels=" + folder.resolve("labels.csv"),
                    "--output=" + folder.resolve(output)),
                Stream.of(options))
            .toArray(String[]::new));
  }
}
