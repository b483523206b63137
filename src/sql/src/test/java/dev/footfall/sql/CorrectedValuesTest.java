package dev.footfall.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.config.Settings;
import dev.footfall.eval.EventEvaluator;
import dev.footfall.event.RawRecord;
import dev.footfall.feature.Definitions;
import dev.footfall.feature.View;
import dev.footfall.schema.Manifest;
import dev.footfall.schema.UpgradePlan;
import dev.footfall.value.ValueJson;
import dev.footfall.window.ViewWindows;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.table.functions.ScalarFunction;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/**
 * Follows the functions that Footfall corrects through every place of a definition, to the stored
 * value and its type. {@link FunctionsAgainstDuckDbTest} covers the functions themselves.
 */
class CorrectedValuesTest {
  private static final String TABLE =
      """
      SET 'table.local-time-zone' = 'Australia/Lord_Howe';
      CREATE TABLE sales (
        user_id STRING, event_type STRING, event_time TIMESTAMP_LTZ(3), n INT, cents INT, j STRING,
        total AS n * cents,
        weight AS JSON_VALUE(j, '$.kg' RETURNING DOUBLE),
        seconds AS EXTRACT(EPOCH FROM event_time)
      ) WITH ('connector' = 'footfall', 'topic' = 't', 'format' = 'json');
      """;

  /** At 15:00 UTC, the island's clocks went back from 02:00 to 01:30. */
  private static final String EVENTS =
      """
      {"user_id":"u","event_type":"a","event_time":"2024-04-06T14:45:10Z","n":600,"cents":5000000,"j":"{\\"kg\\":4}"}
      {"user_id":"u","event_type":"a","event_time":"2024-04-06T14:45:50Z","n":-500,"cents":5000000,"j":"{\\"kg\\":0.25}"}
      {"user_id":"u","event_type":"b","event_time":"2024-04-06T15:10:00Z","n":0,"cents":7,"j":"{\\"kg\\":\\"?\\"}"}
      """;

  private final List<String> leftOut = new ArrayList<>();
  private int nulled;

  @Test
  void wholeNumbersGiveTheTrueResultInTheirUsualType() {
    assertFeatures(
        """
        MAX(CAST(n * cents AS BIGINT)) => BIGINT 3000000000
        CAST(MAX(total) AS BIGINT) => BIGINT 3000000000
        SUM(total) => INT 500000000
        MAX(total / 100) => INT 30000000
        MAX(total * 0.01) => DECIMAL(14, 2) 30000000.00
        COUNT(*) FILTER (WHERE total > 0) => BIGINT 1
        COUNT(*) FILTER (WHERE n * cents < -2147483648) => BIGINT 1
        CAST(MAX(n) * MAX(cents) AS DOUBLE) => DOUBLE 3.0E9
        LAST_N(total, 1) => ARRAY<INT> [0]
        SUM_BY(event_type, total) => MAP<STRING, BIGINT> {"a":500000000,"b":0}
        """);
    assertThat(leftOut).isEmpty();
    assertThat(nulled).isZero();
  }

  @Test
  void aNumberThatIsOnlyComparedOrIsNotNeededNeedNotFit() {
    assertFeatures(
        """
        COUNT(*) FILTER (WHERE total NOT IN (0, 1)) => BIGINT 2
        COUNT(*) FILTER (WHERE total IS DISTINCT FROM 0) => BIGINT 2
        SUM(COALESCE(n, CAST(cents AS SMALLINT))) => INT 100
        CAST(TIMESTAMPDIFF(MICROSECOND, MIN(event_time), MAX(event_time) + INTERVAL '1' HOUR) AS BIGINT) => BIGINT 5090000000
        """);
    assertThat(leftOut).isEmpty();
  }

  @Test
  void arrayFunctionsAndLoosePatternsWork() {
    assertFeatures(
        """
        COUNT(*) FILTER (WHERE ARRAY_CONTAINS(ARRAY[n, 1], 600)) => BIGINT 1
        ARRAY_DISTINCT(FIRST_N(cents, 3)) => ARRAY<INT> [5000000,7]
        ARRAY_MAX(LAST_N(n, 3)) => INT 600
        ARRAY_SORT(LAST_N(n, 3)) => ARRAY<INT> [-500,0,600]
        ARRAY_REVERSE(ARRAY_SLICE(FIRST_N(n, 3), 1, 2)) => ARRAY<INT> [-500,600]
        MAX(TO_DATE('2024-05-06 07:08:09.123456', 'yyyy-MM-dd HH:mm:ss.SSSSSS')) => DATE "2024-05-06"
        MAX(TO_DATE('2024-05-06 24:00:00', 'yyyy-MM-dd HH:mm:ss')) => DATE "2024-05-07"
        MAX(UNIX_TIMESTAMP('1970-01-01 at 15 +00', 'yyyy-MM-dd ''at'' hh X')) => BIGINT 54000
        MAX(TO_TIMESTAMP('2024-05-06 17:08', 'YYYY-MM-dd hh:mm')) => TIMESTAMP(3) "2024-05-06T17:08:00"
        """);
    assertThat(leftOut).isEmpty();
  }

  /** Its parameter is primitive, so Flink passes it only values whose type is NOT NULL. */
  public static class Twice extends ScalarFunction {
    public long eval(int number) {
      return 2L * number;
    }
  }

  @Test
  void aCorrectedValueThatCannotBeNullStillFitsAPrimitiveParameter() {
    Definitions definitions =
        Shop.compile(
            "CREATE FUNCTION twice AS '%s';".formatted(Twice.class.getName())
                + TABLE
                + "CREATE VIEW v AS SELECT user_id, MAX(twice(COALESCE(n, 0) + 1) + 1) AS f FROM sales GROUP BY user_id");

    assertThat(run(definitions)).containsExactly(1203L);
  }

  @Test
  void aFunctionCanReadTheRowOfAnInnerGroup() {
    Definitions definitions =
        Shop.compile(
            "CREATE FUNCTION twice AS '%s';".formatted(Twice.class.getName())
                + TABLE
                + "CREATE VIEW v AS SELECT user_id, MAX(twice(COALESCE(top, 0) + 1) + 1) AS f FROM (SELECT user_id, cents, MAX(n) AS top FROM sales GROUP BY user_id, cents) GROUP BY user_id");

    assertThat(run(definitions)).containsExactly(1203L);
  }

  @Test
  void aResultThatDoesNotFitOrIsNotFiniteIsNullAndCounted() {
    assertFeatures(
        """
        MAX(total) => INT null
        SUM(ABS(n * cents)) => INT null
        MAX(n) * MAX(cents) => INT null
        FIRST_N(total, 2) => ARRAY<INT> null
        CAST(SUM(cents) AS SMALLINT) => SMALLINT null
        SUM(weight) / MIN(ABS(n)) => DOUBLE null
        LN(MIN(n)) => DOUBLE null
        LAST_N(1e0 / n, 3) => ARRAY<DOUBLE> null
        SUM_BY(event_type, 1e0 / n) => MAP<STRING, DOUBLE> null
        """);
    assertThat(leftOut).isEmpty();
    assertThat(nulled).isEqualTo(9);
  }

  @Test
  void anEventThatNoTypeCanHoldIsLeftOut() {
    assertFeatures("COUNT(CAST(total AS BIGINT) * total * 2) => BIGINT 1");
    assertThat(leftOut).hasSize(2).allMatch(cause -> cause.endsWith("does not fit BIGINT"));
  }

  @Test
  void timesAndJsonGiveTheTrueResult() {
    assertFeatures(
        """
        COUNT(DISTINCT FLOOR(event_time TO MINUTE)) => BIGINT 2
        FLOOR(MAX(event_time) TO HOUR) => TIMESTAMP_LTZ(3) "2024-04-06T14:00:00Z"
        CEIL(MIN(event_time) TO HOUR) => TIMESTAMP_LTZ(3) "2024-04-06T15:30:00Z"
        MAX(FLOOR(event_time TO DAY)) => TIMESTAMP_LTZ(3) "2024-04-06T13:00:00Z"
        MIN(CEIL(event_time TO DAY)) => TIMESTAMP_LTZ(3) "2024-04-07T13:30:00Z"
        EXTRACT(EPOCH FROM MAX(event_time)) => BIGINT 1712416200
        MAX(seconds) => BIGINT 1712416200
        SUM(weight) => DOUBLE 4.25
        SUM(JSON_VALUE(j, '$.kg' RETURNING INT DEFAULT 100 ON ERROR)) => INT 204
        SUM(JSON_VALUE(j, 'lax $.g' RETURNING BIGINT DEFAULT n ON EMPTY)) => BIGINT 100
        SUM(JSON_VALUE(j, '$.kg' RETURNING FLOAT ERROR ON ERROR)) => FLOAT 4.25
        MAX(JSON_VALUE('{"1\\":":2,"a":12345678901234567.89}', '$.a' RETURNING DECIMAL(20, 2))) => DECIMAL(20, 2) 12345678901234567.89
        MAX(UNIX_TIMESTAMP('1970-01-01 15h +00', 'yyyy-MM-dd hh''h'' X')) => BIGINT 54000
        SKEWNESS(1) => DOUBLE null
        """);
    assertThat(leftOut).singleElement().asString().endsWith("JSON_VALUE finds no FLOAT at $.kg");
    assertThat(nulled).isZero();
  }

  /** The manifest is the one that this text had while Flink did the arithmetic. */
  @Test
  void anUpgradeFillsAViewWhoseKeyWasCorrected() {
    Definitions now =
        Shop.compile(
            Shop.TABLE
                + "CREATE VIEW v AS SELECT quantity * 2 AS k, COUNT(*) AS n FROM events"
                + " WHERE event_time >= AGO('1h') GROUP BY quantity * 2");
    Manifest.ViewManifest released =
        new Manifest.ViewManifest(
            "v",
            List.of("*(field('quantity', INT), 2)"),
            List.of(
                new Manifest.FeatureManifest(
                    "stat:n",
                    "f46cfc5ddc832b2f7d324e7859c6f5a7",
                    List.of("fd68ea9d88fc1f6ccda3d5e67783a003"))));
    Manifest before =
        new Manifest(
            "main",
            List.of(new Manifest.Table(0, "", "shop")),
            "UTC",
            List.of(released),
            now.source(),
            now.manifest().models(),
            now.names());

    assertThat(UpgradePlan.between(before, now.manifest()).requireSafe().changes())
        .containsExactly(
            new UpgradePlan.Change("v", "stat:n", UpgradePlan.Kind.CHANGED, null, true));
    assertThat(now.view("v").branches().get(0).keys().get(0).type()).hasToString("INT");
    assertThat(now.measuresOf(before))
        .extractingByKey("fd68ea9d88fc1f6ccda3d5e67783a003")
        .extracting(measure -> measure.window().start(7_200_000))
        .isEqualTo(3_600_000L);
  }

  /** Each line is a feature, an arrow, and the feature's type and JSON value. */
  private void assertFeatures(String table) {
    List<String> lines = table.lines().toList();
    List<String> features = lines.stream().map(line -> line.split(" => ", 2)[0]).toList();
    String columns =
        IntStream.range(0, features.size())
            .mapToObj(i -> features.get(i) + " AS f" + i)
            .collect(joining(", "));
    Definitions definitions =
        Shop.compile(
            TABLE + "CREATE VIEW v AS SELECT user_id, " + columns + " FROM sales GROUP BY user_id");
    @Nullable Object[] values = run(definitions);

    View view = definitions.view("v");
    assertThat(IntStream.range(0, values.length).boxed())
        .map(
            i -> {
              var type = view.features().get(i).value().type();
              return features.get(i) + " => " + type + " " + ValueJson.format(type, values[i]);
            })
        .containsExactlyElementsOf(lines);
  }

  private @Nullable Object[] run(Definitions definitions) {
    ClassLoader classes = getClass().getClassLoader();
    EventEvaluator evaluator =
        new EventEvaluator(definitions, definitions.onlyTable(), Settings.DEFAULTS, classes);
    ViewWindows windows = ViewWindows.inMemory(definitions.view("v"), classes);
    long now = System.currentTimeMillis();
    for (String record : EVENTS.lines().toList()) {
      var event =
          (EventEvaluator.Accepted) evaluator.evaluate(RawRecord.of(record.getBytes(UTF_8)), now);
      if (event.leftOut() != null) {
        leftOut.add(event.leftOut().detail());
      }
      windows.add(event.inputsOf(0).get(0), Long.MAX_VALUE);
    }
    @Nullable Object[] values = windows.at("u", now).values();
    nulled = windows.failures();
    return values;
  }
}
