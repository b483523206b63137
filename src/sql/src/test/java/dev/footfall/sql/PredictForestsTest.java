package dev.footfall.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.testing.FeatureDriver;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.assertj.core.data.Offset;
import org.junit.jupiter.api.Test;

/**
 * Tests forests that were trained on data with NULLs. The models and Python's scores come from
 * models/make_forests.py.
 */
class PredictForestsTest {
  private static final String FILE =
      """
      CREATE TABLE behavior (user_id STRING, event_type STRING, event_time TIMESTAMP_LTZ(3),
        city STRING, a DOUBLE, b DOUBLE) WITH ('connector' = 'footfall', 'topic' = 't', 'format' = 'csv');
      CREATE VIEW v AS
      WITH f AS (SELECT user_id, MAX(city) AS city, SUM(a) AS a, SUM(b) AS b, COUNT(*) AS n
        FROM behavior GROUP BY user_id)
      SELECT user_id,
        PREDICT('@forest.onnx', a, b) AS forest,
        PREDICT('@forest_imputing_a.onnx', a, b) AS forest_imputing_a,
        PREDICT('@forest_with_city.onnx', city, b) AS forest_with_city,
        PREDICT('@forest_kept.onnx', a, b) AS forest_kept,
        PREDICT('@extra_kept.onnx', a, b) AS extra_kept,
        PREDICT('@forest.onnx', n, COALESCE(b, 0)) AS never_null,
        PREDICT('@forest_imputing_a.onnx', a, n) AS only_imputed_null,
        PREDICT('@boosted.onnx', a, b) AS boosted
      FROM f;
      """
          .replace("@", PredictTest.MODELS + "/");

  @Test
  void aScoreEqualsPythonsOrIsNull() throws IOException {
    FeatureDriver driver = FeatureDriver.ofText(FILE);
    List<String> lines = Files.readAllLines(PredictTest.MODELS.resolve("forests.csv"));
    String[] names = lines.get(0).split(",", -1);

    for (int user = 1; user < lines.size(); user++) {
      String[] cells = lines.get(user).split(",", -1);
      driver.send("%d,pv,2024-01-01,%s,%s,%s".formatted(user, cells[0], cells[1], cells[2]));
      Map<String, Object> features = driver.features("v", user);
      for (int model = 3; model < names.length; model++) {
        String name = names[model];
        boolean nullReachesTrees =
            cells[2].isEmpty() || (cells[1].isEmpty() && name.equals("forest"));
        Double score = (Double) features.get("stat:" + name);
        if (nullReachesTrees && !name.endsWith("_kept")) {
          assertThat(score)
              .as("%s in line %d, which Python scores %s", name, user, cells[model])
              .isNull();
        } else {
          assertThat(score)
              .as("%s in line %d", name, user)
              .isCloseTo(Double.parseDouble(cells[model]), Offset.offset(1e-5));
        }
      }
    }
  }

  @Test
  void warnsOfScoresThatANullInputMakesNull() {
    ClassLoader userCode = getClass().getClassLoader();

    assertThat(PredictWarnings.of(DefinitionCompiler.compile(FILE, "f.sql", userCode), userCode))
        .allMatch(warning -> warning.contains("sql/models/export.py"))
        .map(warning -> warning.split(" ", -1)[0])
        .containsExactly("stat:forest", "stat:forest_imputing_a", "stat:forest_with_city");
  }

  @Test
  void warnsOfRequestViewsWhoseTreesCanMeetANull() {
    String views =
        """
        CREATE TABLE sent (user_id STRING NOT NULL, item INT NOT NULL, total DECIMAL(6, 2) NOT NULL, tip DOUBLE)
        WITH ('connector' = 'footfall-request');
        CREATE TEMPORARY VIEW f AS SELECT total, tip, n, spend, list
        FROM sent LEFT JOIN users USING (user_id) LEFT JOIN product USING (item);
        CREATE VIEW no_events AS SELECT PREDICT('forest.onnx', total, spend) AS a, PREDICT('forest.onnx', n, spend) AS b FROM f;
        CREATE VIEW no_row AS SELECT PREDICT('forest.onnx', total, list) AS a FROM f;
        CREATE VIEW not_sent AS SELECT PREDICT('forest.onnx', tip, n) AS a FROM f;
        CREATE VIEW never_null AS SELECT PREDICT('forest.onnx', total, n) AS a,
          PREDICT('forest.onnx', PREDICT('boosted.onnx', tip, spend), COALESCE(spend, 0)) AS b,
          PREDICT('forest_kept.onnx', tip, spend) AS c, PREDICT('forest_imputing_a.onnx', tip, n) AS d FROM f;
        """;

    assertThat(
            PredictWarnings.of(
                Checkout.compile(Checkout.STORED + views), getClass().getClassLoader()))
        .map(warning -> warning.substring(0, warning.indexOf(" is NULL whenever")))
        .containsExactly(
            "PREDICT('forest.onnx', ...) in no_events",
            "PREDICT('forest.onnx', ...) in no_row",
            "PREDICT('forest.onnx', ...) in not_sent");
  }
}
