package dev.footfall.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.footfall.FootfallException;
import dev.footfall.config.Settings;
import dev.footfall.eval.EventEvaluator;
import dev.footfall.event.RawRecord;
import dev.footfall.event.Reason;
import dev.footfall.feature.Definitions;
import dev.footfall.testing.FeatureDriver;
import java.util.Collections;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests the forms of UNNEST that the comparison with DuckDB does not write. */
class UnnestsTest {
  private static final String TABLE =
      "CREATE TABLE e (user_id STRING, event_time TIMESTAMP_LTZ(3), n INT, a ARRAY<INT>, b ARRAY<INT>,"
          + " m MAP<STRING, INT>, items ARRAY<ROW<price INT, sizes ARRAY<INT>>>)"
          + " WITH ('connector' = 'footfall', 'topic' = 'shop', 'format' = 'json');\n";

  private static final String EVENT =
      """
      {"user_id":"ann","event_time":"2024-03-01","n":7,"a":[1,2,null],"b":[],"m":{"p":3,"q":4},\
      "items":[{"price":10,"sizes":[1,2]},{"price":20},null]}""";

  /** A pilcrow is a line break, which puts the mistake on line 3. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          e JOIN¶e AS other ON TRUE | or is with UNNEST
          e CROSS JOIN¶UNNEST(a) | give the UNNEST a name
          e LEFT JOIN¶UNNEST(a) AS x ON x > 1 | put any condition in the WHERE
          e RIGHT JOIN¶UNNEST(a) AS x ON TRUE | write CROSS JOIN UNNEST
          e FULL JOIN¶UNNEST(a) AS x ON TRUE | write CROSS JOIN UNNEST
          e NATURAL JOIN¶UNNEST(a) AS x | write CROSS JOIN UNNEST
          e CROSS JOIN¶UNNEST(a) WITH ORDINALITY AS x (y, i) | no WITH ORDINALITY
          e CROSS JOIN¶UNNEST(a, b) AS x (y, z) | takes one array or map
          e CROSS JOIN UNNEST(¶(SELECT a FROM e)) AS x | a subquery can stand only in FROM
          e CROSS JOIN UNNEST(¶n) AS x | needs an ARRAY or a MAP, but n is INT
          e CROSS JOIN UNNEST(¶c) AS x | there is no column 'c'
          e CROSS JOIN UNNEST(m) AS x (¶k) | 1 names are listed for 2 columns
          (SELECT user_id, LAST_N(n, 2) AS l FROM e GROUP BY user_id) g CROSS JOIN¶UNNEST(l) AS x | below the GROUP BY
          """)
  void aMistakeIsRefusedWithItsLine(String from, String cause) {
    assertThatThrownBy(() -> Shop.compile(file("COUNT(*)", from.replace('¶', '\n'))))
        .isInstanceOf(FootfallException.class)
        .hasMessageStartingWith("features.sql:3: ")
        .hasMessageContaining(cause);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          COUNT(*) * 10 + COUNT(x) | e CROSS JOIN UNNEST(a) AS x | 32
          SUM(x) | e, UNNEST(a) AS x | 3
          SUM(x) | e JOIN UNNEST(a) AS x ON TRUE | 3
          SUM(e.n * x.n) | e CROSS JOIN UNNEST(a) AS x (n) | 21
          SUM(e.n * n.y) | e CROSS JOIN UNNEST(a) AS n (y) | 21
          SUM(x * 10 + y) | e CROSS JOIN UNNEST(a) AS x CROSS JOIN UNNEST(a) AS y | 66
          COUNT(*) | e CROSS JOIN UNNEST(a) AS x CROSS JOIN UNNEST(b) AS y | 0
          COUNT(*) | e CROSS JOIN UNNEST(a) AS x LEFT JOIN UNNEST(b) AS y ON TRUE | 3
          SUM(`VALUE`) FILTER (WHERE `KEY` = 'q') | e CROSS JOIN UNNEST(m) AS x | 4
          SUM(price) + COUNT(*) | e CROSS JOIN UNNEST(items) AS item | 33
          SUM(item.price * size) | e CROSS JOIN UNNEST(items) AS item CROSS JOIN UNNEST(item.sizes) AS size | 30
          SUM(x) | e CROSS JOIN UNNEST(ARRAY[n * n, 1]) AS x | 50
          SUM(x) | e CROSS JOIN UNNEST(ARRAY[1, 2]) AS x WHERE x > 1 | 2
          SUM(x * y) | (SELECT user_id, m, x FROM e CROSS JOIN UNNEST(a) AS x) s CROSS JOIN UNNEST(m) AS t (k, y) | 21
          SUM(price) | (SELECT e.user_id, item.* FROM e CROSS JOIN UNNEST(items) AS item) | 30
          """)
  void anEventHasARowForEachElement(String feature, String from, long expected) {
    Object value =
        FeatureDriver.ofText(file(feature, from)).send(EVENT).features("v", "ann").get("stat:f");

    assertThat(((Number) value).longValue()).isEqualTo(expected);
  }

  @Test
  void anElementCanBeTheKey() {
    FeatureDriver driver =
        FeatureDriver.ofText(
                TABLE
                    + "CREATE VIEW v AS SELECT price, SUM(n) AS f FROM e, UNNEST(items) AS item GROUP BY price")
            .send(EVENT);

    assertThat(driver.features("v", 10)).containsEntry("stat:f", 7);
    assertThat(driver.features("v", 20)).containsEntry("stat:f", 7);
  }

  @Test
  void anEventWithTooManyRowsIsLeftOutOfThatViewAlone() {
    EventEvaluator evaluator = withSecondView("e, UNNEST(a) AS x, UNNEST(b) AS y");

    EventEvaluator.Accepted atLimit = evaluate(evaluator, 100, 1_000);
    EventEvaluator.Accepted beyond = evaluate(evaluator, 11, 9_091);

    assertThat(atLimit.inputsOf(0)).hasSize(100_000);
    assertThat(atLimit.leftOut()).isNull();
    assertThat(beyond.inputsOf(0)).isEmpty();
    assertThat(beyond.inputsOf(1)).hasSize(1);
    assertThat(beyond.leftOut().reason()).isEqualTo(Reason.TOO_LARGE);
    assertThat(beyond.leftOut().detail())
        .isEqualTo("view v, UNNEST: the event has more than 100000 rows");
  }

  @Test
  void anArrayThatThrowsLeavesTheEventOutOfThatViewAlone() {
    EventEvaluator.Accepted event =
        evaluate(withSecondView("e, UNNEST(ARRAY[CAST(user_id AS INT)]) AS x"), 1, 1);

    assertThat(event.inputsOf(0)).isEmpty();
    assertThat(event.inputsOf(1)).hasSize(1);
    assertThat(event.leftOut().detail()).startsWith("view v, UNNEST: ").contains("ann");
  }

  private static EventEvaluator withSecondView(String from) {
    Definitions definitions =
        Shop.compile(
            file("COUNT(*)", from)
                + "CREATE VIEW w AS SELECT user_id, COUNT(*) AS f FROM e GROUP BY user_id");
    return new EventEvaluator(
        definitions, definitions.onlyTable(), Settings.DEFAULTS, Shop.class.getClassLoader());
  }

  private static EventEvaluator.Accepted evaluate(EventEvaluator evaluator, int a, int b) {
    String json =
        "{\"user_id\":\"ann\",\"event_time\":\"2024-03-01\",\"a\":%s,\"b\":%s}"
            .formatted(Collections.nCopies(a, 1), Collections.nCopies(b, 1));
    return (EventEvaluator.Accepted)
        evaluator.evaluate(RawRecord.of(json.getBytes(UTF_8)), System.currentTimeMillis());
  }

  private static String file(String feature, String from) {
    return TABLE
        + "CREATE VIEW v AS SELECT user_id, %s AS f FROM %s GROUP BY user_id;"
            .formatted(feature, from);
  }
}
