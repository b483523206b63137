package dev.footfall.pipeline;

import static dev.footfall.pipeline.runtime.SamplePipeline.HOUR;
import static dev.footfall.pipeline.runtime.SamplePipeline.NOON;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.eval.KeyVersions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Follows a change log through the operators, with upgrades, crashes and erasures. */
class ChangedRowsTest {
  private static final String FILE =
      """
      CREATE TABLE orders (id INT, user_id STRING, shop STRING, total INT, note STRING, PRIMARY KEY (id) NOT ENFORCED)
      WITH ('connector' = 'footfall', 'topic' = 'orders', 'format' = 'debezium-json');
      CREATE VIEW v AS SELECT %1$s, %2$s FROM orders GROUP BY %1$s;
      """;

  private record Order(String user, int total) {}

  private record Feature(String sql, Function<IntStream, Object> expected) {}

  private static final List<Feature> FEATURES =
      List.of(
          new Feature("MAX(total) AS a", totals -> totals.max().orElseThrow()),
          new Feature("SUM(total) AS b", IntStream::sum),
          new Feature("MIN(total + 1) AS c", totals -> totals.min().orElseThrow() + 1),
          new Feature("COUNT(DISTINCT total) AS d", totals -> totals.distinct().count()),
          new Feature(
              "COUNT(*) FILTER (WHERE total > 4) AS e",
              totals -> totals.filter(it -> it > 4).count()));

  private final OperatorChain job = new OperatorChain();
  private long offset;

  @AfterEach
  void stop() throws Exception {
    job.close();
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4})
  void upgradesCrashesAndResentRecordsLeaveTheValuesExact(long seed) throws Exception {
    Random random = new Random(seed);
    Map<Integer, Order> database = new HashMap<>();
    List<String> changes = new ArrayList<>();
    List<String> topic = new ArrayList<>();
    List<Feature> features = List.of();

    for (int round = 0; round < 7; round++) {
      features = FEATURES.stream().filter(any -> random.nextBoolean()).toList();
      features = features.isEmpty() ? FEATURES : features;
      String file =
          FILE.formatted(
              "user_id",
              features.stream().map(Feature::sql).collect(joining(", ")) + ", COUNT(*) AS n");
      int from = topic.size();
      for (int i = 0; i < 25; i++) {
        int id = random.nextInt(20);
        Order order =
            random.nextInt(5) == 0 ? null : new Order("u" + random.nextInt(4), random.nextInt(9));
        database.compute(id, (key, old) -> order);
        changes.add(
            change(
                changes.size(),
                changes.size() / 4,
                id,
                order == null
                    ? null
                    : "'user_id':'%s','total':%s".formatted(order.user(), order.total())));
        topic.add(changes.get(changes.size() - 1));
        if (random.nextInt(4) == 0) {
          topic.add(changes.get(random.nextInt(changes.size())));
        }
      }

      // The first attempt crashes. The next upgrade may come before the fill has ended.
      for (int until : List.of(from + random.nextInt(25), topic.size())) {
        job.start(file, 1 + random.nextInt(3));
        int fillAt = from + random.nextInt(50);
        for (int at = from; at < until; at++) {
          job.receive("orders", at, topic.get(at), NOON);
          if (at == fillAt && round < 6) {
            job.fill();
          }
        }
      }
      job.checkpoint();
    }

    assertThat(job.finish()).isEqualTo(expected(database, features));
  }

  @Test
  void aLongValueThatTheLogLeavesOutKeepsItsValueThroughARestart() throws Exception {
    String file = FILE.formatted("user_id", "SUM(CHAR_LENGTH(note) + total) AS n");
    job.start(file, 1);
    send(1, "'user_id':'ann','total':1,'note':'" + "x".repeat(3_000) + "'");
    job.checkpoint();

    job.start(file, 2);
    send(1, "'user_id':'ann','total':2,'note':'__debezium_unavailable_value'");
    send(1, "'user_id':'ann','total':3,'note':'__debezium_unavailable_value'");

    assertThat(job.finish()).isEqualTo(Map.of("ann", "[3003]"));
    assertThat(job.stored("orders"))
        .map(version -> version.values().get("note"))
        .containsOnly("x".repeat(3_000));
  }

  @Test
  void aResentVersionKeepsItsOwnLongValueAndNotALaterOne() throws Exception {
    job.start(FILE.formatted("user_id", "SUM(total) AS n"), 1);
    String unchanged = "'user_id':'ann','total':2,'note':'__debezium_unavailable_value'";
    send(1, "'user_id':'ann','total':1,'note':'" + "x".repeat(3_000) + "'");
    send(1, unchanged);
    send(1, "'user_id':'ann','total':3,'note':'" + "y".repeat(3_000) + "'");

    job.receive("orders", offset++, change(1, 1, 1, unchanged), NOON);

    assertThat(job.stored("orders"))
        .filteredOn(version -> version.time() == NOON + 1)
        .map(version -> version.values().get("note"))
        .containsExactly("x".repeat(3_000), "x".repeat(3_000));
  }

  @Test
  void anErasedUsersRowsLeaveAViewUnderAnotherKeyAndStayOut() throws Exception {
    String file = FILE.formatted("shop", "MAX(total) AS most, COUNT(*) AS n");
    job.start(file, 2);
    send(1, "'user_id':'ann','shop':'s','total':5");
    send(2, "'user_id':'eve','shop':'s','total':90");
    send(3, "'user_id':'ann','shop':'s','total':70");
    job.checkpoint();

    job.metadata.erase("eve", NOON + 1_000);
    job.start(file, 3);
    send(3, "'user_id':'eve','shop':'s','total':80");
    job.receive("orders", offset++, change(2, 2, 3, "'user_id':'ann','shop':'s','total':70"), NOON);

    assertThat(job.finish()).isEqualTo(Map.of("s", "[5, 1]"));
    assertThat(job.stored("orders"))
        .filteredOn(version -> version.position().offset() == 3)
        .singleElement()
        .satisfies(version -> assertThat(version.values()).isEqualTo(Map.of("id", 3)));
  }

  @Test
  void aRowThatChangesAfterItsUsersErasureCountsOnceAgain() throws Exception {
    job.start(FILE.formatted("user_id", "SUM(total) AS spent, COUNT(*) AS n"), 1);
    send(1, "'user_id':'eve','total':5");
    send(2, "'user_id':'eve','total':70");

    job.metadata.erase("eve", NOON + 1_000);
    job.receive("orders", offset++, change(9, 2_000, 1, "'user_id':'eve','total':5"), NOON + 2_000);

    assertThat(job.finish()).isEqualTo(Map.of("eve", "[5, 1]"));
  }

  @Test
  void aTombstoneDeletesOnlyIfCompactionHasRemovedItsDeletion() throws Exception {
    job.start(FILE.formatted("user_id", "SUM(total) AS spent"), 1);
    for (int id = 1; id <= 3; id++) {
      job.receive(
          "orders",
          id - 1,
          "{'id':%s}".formatted(id),
          change(id, id, id, "'user_id':'ann','total':" + (int) Math.pow(10, id)),
          NOON);
    }

    job.receive("orders", 4, "{'id':1}", null, NOON + 900);
    // These two are deleted and inserted again. A transaction's marker has the offset 9.
    job.receive("orders", 5, "{'id':2}", change(5, 5, 2, null), NOON + 900);
    job.receive("orders", 6, "{'id':2}", null, NOON + 900);
    job.receive(
        "orders", 7, "{'id':2}", change(7, 7, 2, "'user_id':'ann','total':200"), NOON + 900);
    job.receive("orders", 8, "{'id':3}", change(8, 8, 3, null), NOON + 900);
    job.receive("orders", 10, "{'id':3}", null, NOON + 900);
    job.receive(
        "orders", 11, "{'id':3}", change(11, 11, 3, "'user_id':'ann','total':3000"), NOON + 900);

    assertThat(job.finish()).isEqualTo(Map.of("ann", "[3200]"));
  }

  @Test
  void aSecondSnapshotThatComesTwiceLeavesThePastAsItWas() throws Exception {
    job.start(FILE.formatted("user_id", "SUM(total) AS spent"), 1);
    String second = change(20, 20, 1, "'user_id':'ann','total':2").replace("'op':'u'", "'op':'r'");
    for (String record :
        List.of(
            change(10, 10, 1, "'user_id':'ann','total':1").replace("'op':'u'", "'op':'r'"),
            second,
            second,
            change(30, 30, 1, "'user_id':'ann','total':3"),
            second)) {
      job.receive("orders", offset++, record, NOON);
    }

    KeyVersions stored = new KeyVersions();
    job.stored("orders").forEach(stored::add);
    assertThat(
            LongStream.of(0, 19, 20, 30)
                .mapToObj(millis -> stored.at(NOON + millis).values().get("total")))
        .containsExactly(1, 1, 2, 3);
    assertThat(job.finish()).isEqualTo(Map.of("ann", "[3]"));
  }

  @Test
  void aRowThatOneTransactionDeletesAndInsertsAgainIsThere() throws Exception {
    job.start(
        FILE.replace("note STRING", "version_time TIMESTAMP_LTZ(3)")
            .formatted("user_id", "SUM(total) AS spent"),
        1);
    String row = "'user_id':'ann','total':%s,'version_time':%s";
    String deletion = change(2, 50, 1, null);
    for (String record :
        List.of(
            change(1, 10, 1, row.formatted(1, NOON + 9)),
            deletion,
            change(3, 50, 1, row.formatted(20, NOON + 40)),
            deletion,
            change(4, 60, 2, row.formatted(300, NOON + 59)),
            change(5, 70, 2, row.formatted(4_000, NOON + 58)))) {
      job.receive("orders", offset++, record, NOON);
    }

    assertThat(job.finish()).isEqualTo(Map.of("ann", "[320]"));
  }

  @Test
  void aKeyWhoseRowsHaveAllLeftTheViewsWindowHasNoRow() throws Exception {
    job.start(
        FILE.replace("note STRING", "event_time TIMESTAMP_LTZ(3)")
            .replace("GROUP BY", "WHERE event_time >= AGO('1h') GROUP BY")
            .formatted("user_id", "SUM(total) FILTER (WHERE total > 5) AS big"),
        1);
    send(1, "'user_id':'ann','total':1,'event_time':" + NOON);
    send(2, "'user_id':'bob','total':9,'event_time':" + (NOON - 2 * HOUR));

    assertThat(job.finish()).isEqualTo(Map.of("ann", "[null]"));
  }

  private void send(int id, String columns) throws Exception {
    job.receive("orders", offset, change(offset, offset, id, columns), NOON);
    offset++;
  }

  private static String change(long lsn, long millis, int id, String columns) {
    return (columns == null
            ? "{'op':'d','before':{'id':%s},".formatted(id)
            : "{'op':'u','after':{'id':%s,%s},".formatted(id, columns))
        + "'source':{'lsn':%s,'ts_ms':%s}}".formatted(lsn, NOON + millis);
  }

  private static Map<String, String> expected(
      Map<Integer, Order> database, List<Feature> features) {
    Map<String, String> rows = new TreeMap<>();
    for (Order any : database.values()) {
      int[] totals =
          database.values().stream()
              .filter(order -> order.user().equals(any.user()))
              .mapToInt(Order::total)
              .toArray();
      List<Object> values = new ArrayList<>();
      features.forEach(feature -> values.add(feature.expected().apply(IntStream.of(totals))));
      values.add(totals.length);
      rows.put(any.user(), values.toString());
    }
    return rows;
  }
}
