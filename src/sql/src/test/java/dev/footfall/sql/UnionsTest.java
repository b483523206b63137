package dev.footfall.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.footfall.FootfallException;
import dev.footfall.testing.FeatureDriver;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests the forms of UNION ALL that the comparison with DuckDB does not write. */
class UnionsTest {
  /** On one line, so that what follows starts on line 2. */
  private static final String TABLES =
      "CREATE TABLE clicks (user_id STRING, event_time TIMESTAMP_LTZ(3), n INT)"
          + " WITH ('connector' = 'footfall', 'topic' = 'c', 'format' = 'csv');"
          + " CREATE TABLE orders (user_id STRING, event_time TIMESTAMP_LTZ(3), n BIGINT, due TIMESTAMP_LTZ(3))"
          + " WITH ('connector' = 'footfall', 'topic' = 'o', 'format' = 'csv');\n";

  /** A pilcrow is a line break, which puts the mistake on line 3. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          SELECT user_id, n FROM clicks UNION ALL¶SELECT user_id, COUNT(*) FROM orders GROUP BY user_id | has a GROUP BY
          SELECT user_id, n FROM clicks UNION ALL¶SELECT user_id FROM orders | has 1 columns, and the first has 2
          SELECT user_id, n FROM clicks UNION ALL SELECT user_id,¶NULL FROM orders | NULL needs a type
          SELECT user_id, n FROM clicks UNION ALL SELECT user_id,¶due FROM orders | column 2 of the UNION ALL, n, is INT and TIMESTAMP_LTZ(3)
          SELECT user_id FROM clicks UNION ALL SELECT¶n FROM orders | user_id, is STRING and BIGINT. CAST its parts to one type
          SELECT user_id, n FROM clicks UNION ALL SELECT user_id,¶n > 1 FROM orders | n, is INT and BOOLEAN
          SELECT user_id FROM clicks WHERE event_time >= AGO('1d') UNION ALL¶SELECT user_id FROM orders | different time bounds
          SELECT user_id FROM clicks UNION¶SELECT user_id FROM orders | write UNION ALL
          SELECT user_id FROM clicks EXCEPT¶SELECT user_id FROM orders | EXCEPT is not supported
          SELECT user_id FROM clicks UNION ALL SELECT user_id FROM¶refunds | there are clicks, orders
          SELECT * FROM (SELECT user_id, event_time FROM clicks UNION ALL SELECT user_id, due FROM orders)¶WHERE event_time >= AGO('1d') | AGO
          """)
  void aMistakeIsRefusedWithItsLine(String union, String cause) {
    String view = "CREATE VIEW v AS SELECT user_id, COUNT(*) AS x FROM (%s) GROUP BY user_id";

    assertThatThrownBy(() -> Shop.compile(TABLES + view.formatted(union.replace('¶', '\n'))))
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
          SELECT user_id, SUM(n) AS x FROM (SELECT user_id, n FROM clicks WHERE event_time >= AGO('1d') UNION ALL SELECT user_id, n FROM orders WHERE AGO('24h') <= event_time) GROUP BY user_id | 22
          WITH e (u, t, m) AS (SELECT user_id, event_time, n FROM clicks UNION ALL SELECT user_id, event_time, n FROM orders) SELECT u, SUM(m) FILTER (WHERE t < AGO('1d')) AS x FROM e GROUP BY u | 11
          SELECT user_id, COUNT(*) AS x FROM (SELECT user_id FROM clicks UNION ALL SELECT user_id FROM clicks) GROUP BY user_id | 4
          SELECT user_id, SUM(n) AS x FROM (SELECT user_id, n, event_type FROM clicks UNION ALL SELECT user_id, n, event_type FROM orders) WHERE event_type = 'orders' GROUP BY user_id | 30
          SELECT user_id, COUNT(*) AS x FROM (SELECT user_id, event_type FROM clicks UNION ALL SELECT user_id, event_type FROM orders) WHERE event_type = 'none' GROUP BY user_id | 0
          SELECT user_id, SUM(a - n) AS x FROM (SELECT user_id, n AS a, 100 AS n FROM clicks UNION ALL SELECT user_id, 0, n FROM orders) GROUP BY user_id | -227
          SELECT user_id, COUNT(*) FILTER (WHERE event_time > TIMESTAMP '2024-03-04 00:00:00') AS x FROM (SELECT user_id, event_time FROM clicks UNION ALL SELECT user_id, due FROM orders) GROUP BY user_id | 2
          WITH a AS (SELECT user_id, n FROM clicks UNION ALL SELECT user_id, n FROM orders), b AS (SELECT * FROM a UNION ALL SELECT * FROM a WHERE n > 10) SELECT user_id, SUM(n) AS x FROM b GROUP BY user_id | 53
          """)
  void aUnionHasTheRowsOfItsParts(String query, long expected) {
    assertThat(driver(query).features("v", "ann")).containsEntry("stat:x", expected);
  }

  @Test
  void aConstantColumnCanBeAKey() {
    FeatureDriver driver =
        driver(
            """
            SELECT user_id, kind, UPPER(kind) AS loud, LAST_N(n, 5) AS x
            FROM (SELECT user_id, 'pv' AS kind, n FROM clicks UNION ALL SELECT user_id, 'order', n FROM orders)
            GROUP BY user_id, kind
            """);

    assertThat(driver.features("v", "ann", "pv"))
        .isEqualTo(Map.of("stat:loud", "PV", "stat:x", List.of(2L, 1L)));
    assertThat(driver.features("v", "ann", "order"))
        .isEqualTo(Map.of("stat:loud", "ORDER", "stat:x", List.of(20L, 10L)));
  }

  @Test
  void theDriverNeedsTheNameOfOneOfSeveralTables() {
    FeatureDriver driver = driver("SELECT user_id, COUNT(*) AS x FROM orders GROUP BY user_id");

    assertThatThrownBy(() -> driver.send("ann,2024-03-01,1"))
        .hasMessageContaining("Name the table")
        .hasMessageEndingWith("clicks, orders");
    assertThatThrownBy(() -> driver.send("order", "ann,2024-03-01,1"))
        .hasMessage("There is no event table 'order'. The file has: clicks, orders");
    assertThatThrownBy(() -> driver.send("clicks", "ann,2024-03-01,5000000000"))
        .hasMessageStartingWith("Rejected as ");
    assertThat(driver.send("orders", "ann,2024-03-01,5000000000,").features("v", "ann"))
        .containsEntry("stat:x", 3L);
  }

  private static FeatureDriver driver(String query) {
    return FeatureDriver.ofText(TABLES + "CREATE VIEW v AS " + query)
        .send("clicks", "ann,2024-03-01,1\nann,2024-03-03,2")
        .send("orders", "ann,2024-03-01,10,2024-03-09\nann,2024-03-03,20,2024-03-09");
  }
}
