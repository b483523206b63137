package dev.footfall.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.footfall.FootfallException;
import dev.footfall.feature.Definitions;
import dev.footfall.schema.Manifest;
import dev.footfall.schema.UpgradePlan;
import dev.footfall.testing.FeatureDriver;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.commons.codec.digest.DigestUtils;
import org.assertj.core.data.Offset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The models and the expected scores come from models/make.py. */
class PredictTest {
  static final Path MODELS = Path.of("src/test/resources/models").toAbsolutePath();

  private static final String TABLE =
      """
      CREATE TABLE behavior (user_id STRING, event_type STRING, event_time TIMESTAMP_LTZ(3), city STRING, a DOUBLE, b DECIMAL(6, 3))
      WITH ('connector' = 'footfall', 'topic' = 't', 'format' = 'csv');
      """;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "behavior",
        "(SELECT user_id, city, SUM(a) AS a, SUM(b) AS b FROM behavior GROUP BY user_id, city)",
        "(SELECT *, ROW_NUMBER() OVER (PARTITION BY user_id ORDER BY event_time DESC) AS rn FROM behavior) WHERE rn <= 2"
      })
  void scoresEqualPythonsOwn(String rows) throws IOException {
    FeatureDriver driver =
        FeatureDriver.ofText(
            (TABLE
                    + """
        CREATE VIEW v AS
        WITH f AS (SELECT user_id, MAX(city) AS city, SUM(a) AS a, SUM(b) AS b FROM %s GROUP BY user_id)
        SELECT user_id, PREDICT('@zipmap.onnx', a, b) AS zipmap, PREDICT('@tensor.onnx', a, b) AS tensor,
          predict('@boosted.onnx', a, b) AS boosted, PREDICT('@line.onnx', a, b) AS line, PREDICT('@mixed.onnx', city, a) AS mixed
        FROM f;""")
                .formatted(rows)
                .replace("@", MODELS + "/"));
    List<String> lines = Files.readAllLines(MODELS.resolve("predictions.csv"));
    String[] names = lines.get(0).split(",");

    for (int user = 1; user < lines.size(); user++) {
      String[] cells = lines.get(user).split(",", -1);
      driver.send("%d,pv,2024-01-01,%s,%s,%s".formatted(user, cells[0], cells[1], cells[2]));
      Map<String, Object> features = driver.features("v", user);
      for (int model = 3; model < names.length; model++) {
        Double score = (Double) features.get("stat:" + names[model]);
        if (cells[model].isEmpty()) {
          assertThat(score).as(names[model] + " of NULL").isNull();
        } else {
          assertThat(score)
              .as(names[model] + " in line " + user)
              .isCloseTo(Double.parseDouble(cells[model]), Offset.offset(1e-5));
        }
      }
      assertThat(features.get("meta:hash:stat:line"))
          .isEqualTo(
              DigestUtils.sha256Hex(Files.readAllBytes(MODELS.resolve("line.onnx")))
                  .substring(0, 16));
    }
  }

  @Test
  void anotherModelChangesTheScoreAndNeedsNoHistory() {
    Manifest before = compile("PREDICT('tensor.onnx', SUM(a), COUNT(*))").manifest();

    assertThat(
            UpgradePlan.between(
                    before,
                    compile("PREDICT('../models/tensor.onnx', SUM(a), COUNT(*))").manifest())
                .changes())
        .allMatch(change -> change.kind() == UpgradePlan.Kind.KEPT);
    assertThat(
            UpgradePlan.between(
                    before, compile("PREDICT('boosted.onnx', SUM(a), COUNT(*))").manifest())
                .changes())
        .hasSize(2)
        .allMatch(change -> change.kind() == UpgradePlan.Kind.CHANGED && !change.filled());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      PREDICT('absent.onnx', SUM(a), SUM(b))      | there is no file
      PREDICT('make.py', SUM(a), SUM(b))          | ONNX Runtime cannot load it
      PREDICT('tensor.onnx', SUM(a))              | it takes 2 values, and is given 1
      PREDICT('mixed.onnx', SUM(a), MAX(city))    | value 1 is DOUBLE, but the input 'city' takes STRING
      PREDICT(MAX(city), SUM(a), SUM(b))          | with the file's name in quotes
      SUM(PREDICT('tensor.onnx', a, b))           | not in a key, a filter or an argument
      """)
  void aModelThatCannotScoreIsRefusedWithItsLine(String expression, String cause) {
    assertThatThrownBy(() -> compile(expression))
        .isInstanceOf(FootfallException.class)
        .hasMessageStartingWith("f.sql:3: ")
        .hasMessageContaining(cause);
  }

  private static Definitions compile(String expression) {
    return DefinitionCompiler.compile(
        TABLE
            + "CREATE VIEW v AS SELECT user_id, "
            + expression
            + " AS s FROM behavior GROUP BY user_id;",
        "f.sql",
        PredictTest.class.getClassLoader(),
        ModelSource.inFolder(MODELS));
  }
}
