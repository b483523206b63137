package dev.footfall.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.footfall.FootfallException;
import java.nio.charset.StandardCharsets;
import org.junit.jupiter.api.Test;

class FeatureDriverTest {
  @Test
  void aBinaryTableTakesBytesAndJson() {
    FeatureDriver driver =
        FeatureDriver.ofText(
            """
            CREATE TABLE e (user_id STRING, event_time TIMESTAMP_LTZ(3))
            WITH ('connector' = 'footfall', 'topic' = 'e', 'format' = 'avro', 'avro.schema' =
              '{"type": "record", "name": "E", "fields": [{"name": "user_id", "type": "string"}, {"name": "event_time", "type": "string"}]}');
            CREATE VIEW v AS SELECT user_id, COUNT(*) AS n FROM e GROUP BY user_id;
            """);

    // Avro writes twice a string's length before it.
    driver.send("e", "\006ann\0242024-03-01".getBytes(StandardCharsets.UTF_8));
    driver.send("{\"user_id\": \"ann\", \"event_time\": \"2024-03-02\"}");

    assertThat(driver.features("v", "ann")).containsEntry("stat:n", 2L);
  }

  private static final String TABLE =
      """
      CREATE TABLE t (
        user_id BIGINT, event_type STRING, event_time TIMESTAMP_LTZ(3), url STRING, price DECIMAL(12, 2),
        n AS CAST(event_type AS INT)
      ) WITH ('connector' = 'footfall', 'topic' = 't', 'format' = 'csv');
      CREATE VIEW v AS
      """;
  private static final String LONG_URL = "7,1,2024-01-01," + "a/".repeat(25_000) + ",1";
  private static final String RECURSIVE = "'^(\\w|/|-)+$'";

  @Test
  void aComputedColumnThatThrowsRejectsItsEvent() {
    FeatureDriver driver = byUser("COUNT(*) AS x");
    assertThatThrownBy(() -> driver.send("7,many,2024-01-01,a,1"))
        .hasMessageStartingWith("Rejected as expression (n: ");
    assertThat(driver.send("7,2,2024-01-01,a,1").features("v", 7)).containsEntry("stat:x", 1L);
  }

  @Test
  void aFilterThatOverflowsTheStackIsReported() {
    FeatureDriver driver = byUser("COUNT(*) FILTER (WHERE REGEXP(url, " + RECURSIVE + ")) AS x");
    assertThatThrownBy(() -> driver.send(LONG_URL))
        .isInstanceOf(FootfallException.class)
        .hasMessageStartingWith("Left out of view v, stat:x: java.lang.StackOverflowError");
  }

  @Test
  void aFeatureThatOverflowsTheStackIsNull() {
    FeatureDriver driver = byUser("REGEXP(MAX(url), " + RECURSIVE + ") AS x, COUNT(*) AS y");
    assertThat(driver.send(LONG_URL).features("v", 7))
        .containsEntry("stat:x", null)
        .containsEntry("stat:y", 1L);
  }

  @Test
  void keysAreReadAsTheirColumnsTypes() {
    FeatureDriver driver =
        FeatureDriver.ofText(
                TABLE + "SELECT user_id, price, COUNT(*) AS x FROM t GROUP BY user_id, price")
            .send("7,1,2024-01-01,a,1.5");
    assertThat(driver.features("v", "007", 1.5)).containsEntry("stat:x", 1L);
    assertThatThrownBy(() -> driver.features("v", "ann", 1.5))
        .isInstanceOf(FootfallException.class)
        .hasMessage("The key user_id is BIGINT, and cannot be 'ann'.");
  }

  private static FeatureDriver byUser(String columns) {
    return FeatureDriver.ofText(TABLE + "SELECT user_id, " + columns + " FROM t GROUP BY user_id");
  }
}
