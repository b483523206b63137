package dev.footfall.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.testing.FeatureDriver;
import org.apache.flink.table.functions.ScalarFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests names that the compiler could confuse with a table or an aggregate. */
public class NamesTest {
  /** A user's function. */
  public static final class Band extends ScalarFunction {
    private static final long serialVersionUID = 1L;

    public Long eval(Long count) {
      return count * 10;
    }
  }

  @Test
  void aFieldMayHaveTheTablesName() {
    FeatureDriver driver =
        FeatureDriver.ofText(
            """
        CREATE TABLE page (user_id STRING, event_type STRING, event_time TIMESTAMP_LTZ(3),
          url STRING, context ROW<page ROW<url STRING>>
        ) WITH ('connector' = 'footfall', 'topic' = 't', 'format' = 'json');
        CREATE VIEW v AS SELECT user_id, MAX(context.page.url) AS a, MAX(page.url) AS b,
          MAX(page.context.page.url) AS c FROM page GROUP BY user_id
        """);
    driver.send(
        """
        {"user_id":"u","event_type":"pv","event_time":"2024-01-01","url":"top","context":{"page":{"url":"deep"}}}
        """);
    assertThat(driver.features("v", "u").values()).containsExactly("deep", "top", "deep");
  }

  @ParameterizedTest
  @ValueSource(strings = {"variance_band", "collection_tier"})
  void aFunctionsNameMayStartWithAnAggregatesName(String name) {
    FeatureDriver driver =
        FeatureDriver.ofText(
            Shop.TABLE
                + """
        CREATE FUNCTION %1$s AS '%2$s';
        CREATE VIEW v AS SELECT user_id, %1$s(COUNT(*) + 1) AS x FROM events GROUP BY user_id
        """
                    .formatted(name, Band.class.getName()));
    assertThat(driver.features("v", "u")).containsEntry("stat:x", 10L);
  }
}
