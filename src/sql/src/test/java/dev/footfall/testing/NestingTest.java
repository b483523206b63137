package dev.footfall.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Tests what users see of inner groups, ranked rows and HAVING, where DuckDB has nothing to
 * compare.
 */
class NestingTest {
  private static final String TABLE =
      """
    CREATE TABLE behavior (
      user_id STRING, event_time TIMESTAMP_LTZ(3), item STRING, n INT, info ROW<tag STRING, note STRING>
    ) WITH ('connector' = 'footfall', 'topic' = 't', 'format' = 'json');
    CREATE TEMPORARY VIEW items AS SELECT user_id, item, SUM(n) AS total, COUNT(*) AS lines, MIN(event_time) AS first_at
      FROM behavior WHERE event_time >= AGO('2d') GROUP BY user_id, item;
    CREATE TEMPORARY VIEW ranked AS SELECT *, ROW_NUMBER() OVER (PARTITION BY user_id ORDER BY event_time DESC) AS rn FROM behavior;
    CREATE VIEW v AS
    """;

  @Test
  void anInnerSumThatOverflowsMakesTheOuterValueNullUntilItFits() {
    FeatureDriver driver =
        driver("SELECT user_id, MAX(total) AS top, MAX(lines) AS most FROM items GROUP BY user_id");
    send(driver, "01 10:00", "hat", Integer.MAX_VALUE);
    send(driver, "02 10:00", "hat", 5);
    send(driver, "02 10:00", "cap", 7);
    assertThat(values(driver)).containsExactly(null, 2L);

    driver.advanceTo("2024-01-03 11:00");
    assertThat(values(driver)).containsExactly(7, 1L);
  }

  @Test
  void aGroupWhoseArgumentThrowsMakesOnlyThatAggregateNull() {
    FeatureDriver driver =
        driver(
            "SELECT user_id, MAX(CAST(item AS INT)) AS top, COUNT(*) AS n FROM items GROUP BY user_id");
    send(driver, "01 10:00", "hat", 1);
    send(driver, "02 10:00", "12", 1);
    assertThat(values(driver)).containsExactly(null, 2L);

    driver.advanceTo("2024-01-03 11:00");
    assertThat(values(driver)).containsExactly(12, 1L);
  }

  @Test
  void aRowThatThrowsMattersOnlyWhileItIsInsideTheWindow() {
    for (String rows :
        List.of(
            "items WHERE first_at >= AGO('1d')",
            "ranked WHERE rn <= 5 AND event_time >= AGO('1d')")) {
      FeatureDriver driver =
          driver(
              "SELECT user_id, SUM(CAST(item AS INT)) AS total FROM " + rows + " GROUP BY user_id");
      send(driver, "01 10:00", "hat", 1);
      send(driver, "02 09:00", "12", 1);
      assertThat(values(driver)).containsOnlyNulls();

      assertThat(values(driver.advanceTo("2024-01-02 10:01"))).containsExactly(12);
    }
  }

  @Test
  void aGroupKeyOverRankedRowsDoesNotWrapAround() {
    FeatureDriver driver =
        driver(
            "SELECT user_id, MIN(k) AS k FROM (SELECT user_id, n * 2 AS k FROM ranked WHERE rn <= 5 GROUP BY user_id, n * 2) GROUP BY user_id");
    send(driver, "01 10:00", "hat", 4);

    assertThatThrownBy(() -> send(driver, "01 11:00", "hat", 2_000_000_000))
        .hasMessageContaining("does not fit");
    assertThat(values(driver)).containsExactly(8);
  }

  @Test
  void aDecayedSumOfRankedRowsTakesTheBoundBelowThem() {
    FeatureDriver driver =
        driver(
"""
SELECT user_id, DECAYED_SUM(n, '1d', '1d') AS weight FROM (
  SELECT *, ROW_NUMBER() OVER (PARTITION BY user_id ORDER BY event_time DESC) AS rn
  FROM behavior WHERE event_time >= AGO('7d'))
WHERE rn <= 2 GROUP BY user_id
""");
    List.of("01", "02", "03").forEach(day -> send(driver, day + " 10:00", "hat", 8));

    assertThat(values(driver)).containsExactly(12.0);
  }

  @Test
  void groupsFromBefore1970AreTheOldest() {
    FeatureDriver driver =
        driver(
"""
SELECT user_id, LAST_N(item, 5) AS latest FROM (
  SELECT user_id, item, TO_TIMESTAMP_LTZ(MAX(n), 0) AS event_time FROM behavior GROUP BY user_id, item)
GROUP BY user_id
""");
    send(driver, "01 10:00", "old", -5_000);
    send(driver, "01 10:00", "new", 5_000);

    assertThat(values(driver)).containsExactly(List.of("new", "old"));
  }

  @Test
  void aTimeBoundCanReadAnyTimeOfAGroup() {
    FeatureDriver driver =
        driver(
            "SELECT user_id, COUNT(*) FILTER (WHERE first_at >= AGO('1d')) AS fresh FROM items GROUP BY user_id");
    send(driver, "01 10:00", "hat", 1);
    send(driver, "02 09:00", "hat", 1);
    send(driver, "02 09:00", "cap", 1);
    assertThat(values(driver)).containsExactly(2L);

    assertThat(values(driver.advanceTo("2024-01-02 10:01"))).containsExactly(1L);
    assertThat(values(driver.advanceTo("2024-01-03 09:01"))).containsExactly(0L);
  }

  @Test
  void tiesAreBrokenAlikeForAllFeaturesAndInAnyOrderOfArrival() {
    for (List<String> order : List.of(List.of("a", "b"), List.of("b", "a"))) {
      FeatureDriver driver =
          driver(
              "SELECT user_id, MAX(item) AS item, MAX(n) AS n, MAX(r.info.tag) AS tag FROM ranked r WHERE rn = 1 GROUP BY user_id");
      order.forEach(item -> send(driver, "01 10:00", item, item.equals("a") ? 9 : 1));

      assertThat(values(driver)).containsExactly("b", 1, "#b");
    }
  }

  @Test
  void aKeyThatFailsTheHavingHasNulls() {
    FeatureDriver driver =
        driver(
            "SELECT user_id, COUNT(*) AS n FROM behavior WHERE event_time >= AGO('1d') GROUP BY user_id HAVING SUM(n) > 5");
    send(driver, "01 10:00", "hat", 4);
    assertThat(values(driver)).containsOnlyNulls();

    send(driver, "01 12:00", "hat", 4);
    assertThat(values(driver)).containsExactly(2L);
    assertThat(values(driver.advanceTo("2024-01-02 11:00"))).containsOnlyNulls();
  }

  @Test
  void bothStandOnAUnionAndAnUnnest() {
    FeatureDriver driver =
        driver(
"""
WITH parts AS (
  SELECT user_id, event_time, item, n FROM behavior
  UNION ALL SELECT user_id, event_time, part, 10 FROM behavior CROSS JOIN UNNEST(ARRAY['x', item]) AS part),
newest AS (SELECT *, ROW_NUMBER() OVER (PARTITION BY user_id ORDER BY event_time DESC, n) AS rn FROM parts),
totals AS (SELECT user_id, item, SUM(n) AS total FROM newest WHERE rn <= 4 GROUP BY user_id, item)
SELECT user_id, SUM_BY(item, total) AS totals FROM totals GROUP BY user_id
""");
    send(driver, "01 10:00", "hat", 1);
    send(driver, "01 11:00", "cap", 2);

    assertThat(values(driver)).containsExactly(Map.of("cap", 12L, "x", 10L, "hat", 1L));
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '"',
      textBlock =
"""
SELECT user_id, MAX(total) AS x FROM items GROUP BY user_id HAVING COUNT(*) => COUNT(*) is BIGINT, not a condition
          SELECT user_id, total FROM items GROUP BY user_id => as in MAX(total)
SELECT total, COUNT(*) AS n FROM items GROUP BY total => some of the inner key's columns
SELECT user_id, LAST_VALUE(total) AS x FROM items GROUP BY user_id => MAX(event_time) AS event_time
SELECT user_id, APPROX_COUNT_DISTINCT(total) AS x FROM items GROUP BY user_id => COUNT(DISTINCT x), which is exact
SELECT user_id, COUNT(*) AS x FROM items WHERE total >= AGO('1d') GROUP BY user_id => must be a TIMESTAMP_LTZ(3)
SELECT user_id, MAX(SUM(n)) AS x FROM ranked WHERE rn < 5 GROUP BY user_id => inside another
SELECT user_id, COUNT(*) AS x FROM ranked GROUP BY user_id => as in WHERE rn <= 50
SELECT user_id, COUNT(*) AS x FROM ranked WHERE rn <= 10001 GROUP BY user_id => from 1 to 10,000
SELECT user_id, COUNT(*) AS x FROM ranked WHERE rn <= 5 OR n > 1 GROUP BY user_id => as in WHERE rn <= 50
SELECT user_id, SUM(rn) AS x FROM ranked WHERE rn <= 5 GROUP BY user_id => only be compared with a whole number
SELECT user_id, rn, COUNT(*) AS x FROM ranked WHERE rn <= 5 GROUP BY user_id, rn => or a row number
SELECT item, COUNT(*) AS x FROM ranked WHERE rn <= 5 GROUP BY item => write PARTITION BY item
SELECT user_id, ROW_NUMBER() OVER (PARTITION BY user_id ORDER BY event_time) AS x FROM behavior => starts with event_time DESC
SELECT user_id, ROW_NUMBER() OVER (PARTITION BY user_id ORDER BY total DESC) AS x FROM items => MAX_BY(x, total, 10)
SELECT user_id, ROW_NUMBER() OVER (PARTITION BY item ORDER BY event_time DESC) AS x FROM ranked => one ROW_NUMBER
SELECT user_id, RANK() OVER (PARTITION BY user_id ORDER BY event_time DESC) AS x FROM behavior => except for ROW_NUMBER
SELECT user_id, ROW_NUMBER() OVER w AS x FROM behavior WINDOW w AS (ORDER BY event_time DESC) => write the window in full
""")
  void isRefusedWithWhatToWrite(String query, String cause) {
    assertThatThrownBy(() -> driver(query))
        .hasMessageMatching("definitions:\\d+: .*")
        .hasMessageContaining(cause);
  }

  private static FeatureDriver driver(String query) {
    return FeatureDriver.ofText(TABLE + query);
  }

  private static void send(FeatureDriver driver, String dayAndTime, String item, int n) {
    driver.send(
        "{'user_id':'u','event_time':'2024-01-%s','item':'%s','n':%d,'info':{'tag':'#%2$s'}}"
            .formatted(dayAndTime, item, n)
            .replace('\'', '"'));
  }

  private static List<Object> values(FeatureDriver driver) {
    return new ArrayList<>(driver.features("v", "u").values());
  }
}
