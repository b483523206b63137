package dev.footfall.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.footfall.FootfallException;
import dev.footfall.feature.Feature;
import dev.footfall.testing.FeatureDriver;
import dev.footfall.value.ValueType;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.functions.ScalarFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests arrays of numbers in SQL. The models come from models/make_batches.py. */
public class VectorsTest {
  private static final Path MODELS = PredictTest.MODELS.resolve("batches");
  private static final String TABLE =
      """
      CREATE TABLE behavior (user_id STRING, event_type STRING, event_time TIMESTAMP_LTZ(3), u ARRAY<FLOAT>, v ARRAY<INT>, d ARRAY<DECIMAL(4, 1)>)
      WITH ('connector' = 'footfall', 'topic' = 't', 'format' = 'json');
      """;
  private static final String EVENT =
      """
      {"user_id": "ann", "event_type": "pv", "event_time": "2024-01-01", "u": [3, 4], "v": [4, 3], "d": [0.5, null]}""";

  /** A user's function. */
  public static final class Own extends ScalarFunction {
    private static final long serialVersionUID = 1L;

    public String eval(String text) {
      return text + "!";
    }
  }

  @Test
  void viewsComputeWithArrays() {
    List<String[]> cases =
        """
        DOT_PRODUCT(u, v) => 24.0
        dot_product(ARRAY[0.5, -1.5], v) => -2.5
        DOT_PRODUCT(u, d) => null
        DOT_PRODUCT(u, ARRAY[1]) => null
        DOT_PRODUCT(u, CAST(NULL AS ARRAY<INT>)) => null
        total => 24.0
        COSINE_SIMILARITY(u, v) => 0.96
        COSINE_SIMILARITY(ARRAY[0.1, 0.7], ARRAY[-0.1, -0.7]) => -1.0
        COSINE_SIMILARITY(u, ARRAY[0, 0]) => null
        COSINE_SIMILARITY(u, ARRAY[1e200, 1e200]) => null
        INDEX_OF_MAX(u) => 2
        INDEX_OF_MAX(d) => 1
        INDEX_OF_MAX(ARRAY[-2, -1, -1]) => 2
        INDEX_OF_MAX(ARRAY[9007199254740992, 9007199254740993]) => 2
        INDEX_OF_MAX(ARRAY[d[2]]) => null
        PREDICT('@one_row.onnx', u) => 34.0
        PREDICT('@one_row.onnx', d) => null
        PREDICT('@one_row.onnx', CAST(NULL AS ARRAY<DOUBLE>)) => null
        PREDICT('@towers.onnx', u, v) => [3.0, 4.0, 4.0, 3.0]
        PREDICT('@towers.onnx', 1, ARRAY[2.5], v)[2] => 2.5
        PREDICT('@towers.onnx', u, 1) => null
        DOT_PRODUCT(PREDICT('@cities.onnx', 'ely', 0), v) => 10.0
        ARRAY['a', 'bb', 'ccc'][INDEX_OF_MAX(PREDICT('@unsorted.onnx', 0.1, 0.2, 0.7))] => bb"""
            .lines()
            .map(line -> line.split(" => ", -1))
            .toList();
    String columns =
        IntStream.range(0, cases.size())
            .mapToObj(i -> cases.get(i)[0] + " AS f" + i)
            .collect(Collectors.joining(", "));

    Map<String, Object> features = driver(columns).send(EVENT).features("p", "ann");

    for (int i = 0; i < cases.size(); i++) {
      assertThat(String.valueOf(features.get("stat:f" + i)))
          .as(cases.get(i)[0])
          .isEqualTo(cases.get(i)[1]);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      DOT_PRODUCT(u, total)                           | DOT_PRODUCT takes arrays of numbers, not DOUBLE
      INDEX_OF_MAX(ARRAY['a'])                        | INDEX_OF_MAX takes arrays of numbers
      COSINE_SIMILARITY(u)                            | COSINE_SIMILARITY
      PREDICT('@one_row.onnx', u, v, 1)[1]            | it takes 2 values, and is given at least 3
      PREDICT('@one_row.onnx', ARRAY[1, 2, total])    | it takes 2 values, and is given 3
      PREDICT('@one_row.onnx', ARRAY['a', 'b'])       | but the input 'x' takes FLOAT
      PREDICT('@towers.onnx', u, user_id, v)          | value 2 is STRING, but the input 'u' takes FLOAT
      PREDICT('@lookup.onnx', u)                      | value 1 is ARRAY<FLOAT>, but the input 'id' takes INT64
      PREDICT('@open.onnx', u)                        | export it with a fixed width
      PREDICT('@absent.onnx', u)[1]                   | there is no file
      """)
  void checkRefusesWhatCannotWork(String expression, String cause) {
    assertThatThrownBy(() -> driver(expression + " AS f"))
        .isInstanceOf(FootfallException.class)
        .hasMessageContaining(":3: ")
        .hasMessageContaining(cause);
  }

  @Test
  void aRequestViewComputesWithStoredAndSentEmbeddings() {
    String file =
        TABLE
            + """
            CREATE VIEW taste AS SELECT user_id, LAST_VALUE(u) AS u FROM behavior GROUP BY user_id;
            CREATE TABLE item (user_id STRING, v ARRAY<DOUBLE>) WITH ('connector' = 'footfall-request');
            CREATE VIEW ranked AS SELECT DOT_PRODUCT(t.u, r.v) AS affinity, PREDICT('@towers.onnx', t.u, r.v) AS joined,
              COALESCE(INDEX_OF_MAX(PREDICT('@towers.onnx', t.u, r.v)), 0) AS best
            FROM item AS r LEFT JOIN taste AS t ON t.user_id = r.user_id"""
                .replace("@", MODELS + "/");
    List<Map<String, List<Integer>>> rows =
        List.of(Map.of("v", List.of(5, 1)), Map.of("v", List.of(5)));

    assertThat(
            FeatureDriver.ofText(file)
                .send(EVENT)
                .request("ranked", Map.of("user_id", "ann"), rows))
        .map(row -> row.values().toString())
        .containsExactly("[19.0, [3.0, 4.0, 5.0, 1.0], 3]", "[null, null, 0]");
    assertThatThrownBy(
            () -> FeatureDriver.ofText(file.replace("', t.u, r.v", "', ARRAY[1, 2], ARRAY[3]")))
        .hasMessageContaining("it takes 4 values (u, v), and is given 3");
  }

  /** The fingerprints are those from before a call could give an array. */
  @Test
  void aStoredScoreKeepsItsFingerprintOnlyWithItsType() {
    List<Feature> features =
        DefinitionCompiler.compile(
                file(
                    "PREDICT('@sigmoids.onnx', total, 1) AS kept, PREDICT('@cities.onnx', user_id, total) AS changed"),
                "f.sql",
                getClass().getClassLoader())
            .views()
            .get(0)
            .features();

    assertThat(features.get(0).value().type()).isEqualTo(ValueType.DOUBLE);
    assertThat(features.get(0).fingerprint()).isEqualTo("9b6662f898079217b7f198bbd908a7fa");
    assertThat(features.get(2).value().type()).isEqualTo(ValueType.array(ValueType.DOUBLE));
    assertThat(features.get(2).fingerprint()).isNotEqualTo("a595096efe64ff107aaf5deb83d6303d");
  }

  @Test
  void aFilesOwnFunctionKeepsItsName() {
    FeatureDriver driver =
        FeatureDriver.ofText(
            "CREATE FUNCTION dot_product AS '%s';".formatted(Own.class.getName())
                + TABLE
                + "CREATE VIEW p AS SELECT user_id, MAX(dot_product(event_type)) AS f FROM behavior GROUP BY user_id");

    assertThat(driver.send(EVENT).features("p", "ann")).containsEntry("stat:f", "pv!");
  }

  @Test
  void flinksOwnQueriesGiveNullAndDoNotFail() throws Exception {
    TableEnvironment flink = TableEnvironment.create(EnvironmentSettings.inStreamingMode());
    flink.loadModule("footfall", new StandIns(ModelSource.inFolder(MODELS), false));
    String query =
        """
        SELECT PREDICT('towers.onnx', a), INDEX_OF_MAX(PREDICT('towers.onnx', a)), DOT_PRODUCT(a, ARRAY[1, 1, 1, 1])
        FROM (VALUES (ARRAY[1, 2, 4, 3]), (ARRAY[1, 2])) AS t (a)""";

    assertThat(flink.executeSql(query).collect())
        .toIterable()
        .map(Object::toString)
        .containsExactlyInAnyOrder("+I[[1.0, 2.0, 4.0, 3.0], 3, 10.0]", "+I[null, null, null]");
  }

  private static FeatureDriver driver(String columns) {
    return FeatureDriver.ofText(file(columns));
  }

  private static String file(String columns) {
    return TABLE
        + """
            CREATE VIEW p AS WITH f AS (SELECT user_id, LAST_VALUE(u) AS u, LAST_VALUE(v) AS v, LAST_VALUE(d) AS d, SUM(DOT_PRODUCT(u, v)) AS total FROM behavior GROUP BY user_id) \
            SELECT user_id, %s FROM f"""
            .formatted(columns.replace("@", MODELS + "/"));
  }
}
