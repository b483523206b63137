package dev.footfall.erasure;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.feature.Definitions;
import dev.footfall.schema.UserField;
import dev.footfall.sql.DefinitionCompiler;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Tests which features of nested views, and of views with HAVING, count as showing a user's id. */
class IdExposureTest {
  @Test
  void anInnerKeyIsShownOnlyByTheAggregatesThatReadIt() {
    assertThat(
            showing(
"""
SELECT item, AVG(n) AS mean, COUNT(user_id) AS buyers, MAX_BY(user_id, n) AS best, MAX(other) AS made FROM (
  SELECT item, user_id, COUNT(*) AS n, MIN('u' || user_id) AS other FROM e GROUP BY item, user_id)
GROUP BY item
"""))
        .containsOnly("stat:best", "stat:made");
  }

  @Test
  void aRankedColumnIsShownOnlyByTheAggregatesThatReadIt() {
    assertThat(
            showing(
"""
SELECT item, SUM(amount) AS total, MAX(user_id) AS buyer FROM (
  SELECT *, ROW_NUMBER() OVER (PARTITION BY item ORDER BY event_time DESC, user_id) AS rn FROM e)
WHERE rn <= 5 GROUP BY item
"""))
        .containsOnly("stat:buyer");
  }

  @Test
  void theIdsInAHavingDoNotMakeAFeaturesIdsPlain() {
    IdExposure view =
        exposure(
"""
SELECT item, LAST_N('u:' || user_id, 5) AS made, LAST_N(user_id, 5) AS plain
FROM e GROUP BY item HAVING COUNT(DISTINCT user_id) >= 5
""");

    assertThat(view.showsPlainIds("stat:made")).isFalse();
    assertThat(view.showsPlainIds("stat:plain")).isTrue();
  }

  private static Set<String> showing(String query) {
    IdExposure view = exposure(query);
    return view.featuresShowing(UserField.of(view.table()));
  }

  private static IdExposure exposure(String query) {
    ClassLoader loader = IdExposureTest.class.getClassLoader();
    Definitions definitions =
        DefinitionCompiler.compile(
"""
CREATE TABLE e (user_id STRING, event_time TIMESTAMP_LTZ(3), item STRING, amount INT)
WITH ('connector' = 'footfall', 'topic' = 'shop', 'format' = 'json');
CREATE VIEW v AS
"""
                + query,
            "test.sql",
            loader);
    return new IdExposure(
        definitions, definitions.view("v"), definitions.onlyTable(), new Evaluations(loader));
  }
}
