package dev.footfall.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import java.time.LocalDate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests SQL that users commonly write, from the text of a definition to the feature's value. */
class LanguageTest {
  private static final String TABLE =
      """
      CREATE TABLE behavior (
        user_id BIGINT, event_type STRING, event_time TIMESTAMP_LTZ(3), item STRING, n INT, f FLOAT
      ) WITH ('connector' = 'footfall', 'topic' = 't', 'format' = 'csv');
      """;
  private static final String EVENTS =
      """
      7,pv,2024-01-01 10:00,b,1,0.5
      7,pv,2024-01-01 10:00,a,2,1.5
      7,buy,2024-01-02 11:00,a,6,
      """;

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '"',
      textBlock =
          """
          LAST_N(ROW(item, n), 2) => [[a, 6], [b, 1]]
          LAST_N((n, item), 2) => [[6, a], [2, a]]
          FIRST_VALUE(ROW(item, n)) => [a, 2]
          LAST_N_DISTINCT(ROW(event_type, item), 9) => [[buy, a], [pv, b], [pv, a]]
          LAST_N(ROW(event_time, UPPER(item)), 1) => [[2024-01-02T11:00:00Z, A]]
          MOST_FREQUENT(item, 1)[1] => a
          CARDINALITY(LAST_N_DISTINCT(item, 5)) => 2
          ARRAY_CONTAINS(FIRST_N(item, 1), 'a') => true
          ARRAY_JOIN(LAST_N(item, 3), '>') => a>b>a
          VALUE_COUNTS(event_type)['pv'] => 2
          COALESCE(SUM_BY(item, n)['z'], 0) => 0
          VALUE_COUNTS(CAST(event_time AS DATE)) => {2024-01-01=2, 2024-01-02=1}
          SUM_BY(n > 1, f) => {false=0.5, true=1.5}
          COUNT(DISTINCT event_type, item) => 3
          MAX(n > 5) => true
          AVG(f) => 1.0
          VAR_POP(n) => 4
          STDDEV_SAMP(n) => 2
          ROUND(SKEWNESS(n), 3) => 1.458
          last_value(item) => a
          LARGEST_N(event_time, 1) => [2024-01-02T11:00:00Z]
          APPROX_PERCENTILE(n, 1) => 6.0
          TIMESTAMPDIFF(HOUR, CAST(MIN(event_time) AS TIMESTAMP), CAST(MAX(event_time) AS TIMESTAMP)) => 25
          SUM(CASE WHEN event_type = 'pv' THEN 1 ELSE 0 END) => 2
          user_id + COUNT(*) => 10
          CAST(SUM(n * -0.00000001) AS STRING) => -0.00000009
          COALESCE(SUM(CAST(n AS DECIMAL(16, 8))), 0.00000000) => 9.00000000
          SUM(n * 1E-1) > 0.00000001 => true
          """)
  void givesTheValue(String expression, String expected) {
    FeatureDriver driver =
        driver("SELECT user_id, " + expression + " AS x FROM behavior GROUP BY user_id");
    assertThat(driver.features("v", 7).get("stat:x")).hasToString(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '"',
      textBlock =
          """
          MEDIAN(item) => takes a number
          LAST_N(item, 10001) => at most 10000
          LAST_N(item) => LAST_N(x, 10)
          DECAYED_SUM(n, '1h', '1m') => needs a lower bound
          VALUE_COUNTS(ROW(item, n)) => keys cannot be
          SESSION_COUNT(n, '30m') => SESSION_COUNT(event_time
          COUTN(*) => COUTN cannot take *
          SUM(COUTN(*)) => COUTN cannot take *
          COUTN(*) FILTER (WHERE n > 1) => COUTN
          SUM(*) => write SUM(x)
          COUNT(n, *) => *
          CAST(user_id AS TEXT) => TEXT is not a type
          COUNT(*) / CAST(30 AS FLOAT8) => FLOAT8 is not a type
          MAX(CAST(n AS TEXT)) => TEXT
          CAST(user_id AS DECIMAL(99, 2)) => DECIMAL(99, 2)
          CAST(user_id AS ARRAY<TEXT>) => is not a type
          MAX(FLOOR(event_time TO ISOYEAR)) => Flink accepts this SQL but cannot compile it
          MAX(FLOOR(event_time TO DOY)) => Flink accepts this SQL but cannot compile it
          JSON_ARRAYAGG(item) => not an aggregate that
          JSON_OBJECTAGG(KEY item VALUE n) => not an aggregate that
          """)
  void isRefusedWithItsLine(String expression, String cause) {
    assertThatThrownBy(
            () -> driver("SELECT user_id,\n" + expression + " AS x FROM behavior GROUP BY user_id"))
        .hasMessageStartingWith("definitions:5:")
        .hasMessageContaining(cause);
  }

  @Test
  void aKeyMayBeAnExpressionUnderAStar() {
    FeatureDriver driver =
        driver(
            """
            SELECT * FROM (
              SELECT UPPER(item) AS code, CAST(event_time AS DATE) AS dt, SUM(n) AS total
              FROM behavior GROUP BY UPPER(item), CAST(event_time AS DATE))
            """);
    assertThat(driver.features("v", "A", LocalDate.of(2024, 1, 2))).containsEntry("stat:total", 6);
  }

  @Test
  void aSmallLiteralIsExactInAComputedColumnAndThroughAView() {
    FeatureDriver driver =
        FeatureDriver.ofText(
            TABLE.replace("f FLOAT", "f FLOAT, btc AS n * 0.00000001")
                + """
    CREATE TEMPORARY VIEW halves AS SELECT user_id, btc, n * 0.00000005 AS half FROM behavior;
    CREATE VIEW v AS SELECT user_id, SUM(btc) AS a, SUM(half) AS b FROM halves GROUP BY user_id
    """);
    assertThat(driver.send(EVENTS).features("v", 7).values())
        .containsExactly(new BigDecimal("0.00000009"), new BigDecimal("0.00000045"));
  }

  private static FeatureDriver driver(String query) {
    return FeatureDriver.ofText(TABLE + "CREATE VIEW v AS " + query).send(EVENTS);
  }
}
