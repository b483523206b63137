package dev.footfall.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.aggregate.AggregateFunction;
import dev.footfall.feature.Feature;
import dev.footfall.feature.Measure;
import dev.footfall.feature.View;
import dev.footfall.schema.Manifest;
import java.io.IOException;
import java.util.EnumSet;
import java.util.List;
import org.apache.commons.io.IOUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Pins the fingerprints by which state is found in savepoints. If a pinned value changes, users
 * lose that state when they upgrade.
 */
class FingerprintTest {
  private static final String FILE =
      """
      SET 'table.local-time-zone' = 'Asia/Tokyo';
      CREATE TABLE events (
        user_id STRING, event_type STRING, event_time TIMESTAMP_LTZ(3),
        quantity INT, price DECIMAL(12, 2), amount AS quantity * price
      ) WITH ('connector' = 'footfall', 'topic' = 'shop', 'format' = 'json', 'fields.price' = 'p');
      CREATE VIEW profile AS
      SELECT user_id,
        SUM(amount) FILTER (WHERE event_type = 'buy' AND price > 1 AND event_time >= AGO('24h')) + 1 AS f
      FROM events WHERE quantity <> 0 GROUP BY user_id
      """;

  /**
   * Each line has a fingerprint, and the call that has it over the window {@code AGO('7d', '1h')}.
   */
  private static final String AGGREGATES =
      """
      19377472925acf73549ede54270c73dc COUNT(quantity)
      1f4c80e874fd1979de3217a3b2e0f833 COUNT(DISTINCT quantity)
      1f7cc29c7002464880644c955ceb9eaf SUM(quantity)
      218401b591e7e0dcd7588e697adc4109 AVG(quantity)
      d567be49a45056cd8edb2c51cd41ce57 MIN(quantity)
      34f4949cb776908e6045e91bd4d1fbf2 MAX(quantity)
      c3f79ef7b3480f9e22b0c83f68907d4e VAR_POP(quantity)
      014b622804626896e03ba799ee5e26a6 VAR_SAMP(quantity)
      566880d02bbe6bd324f3fb8de322f14e STDDEV_POP(quantity)
      a946227bc9570ee89c5677ddcef3726a STDDEV_SAMP(quantity)
      da12e966b245852690ccd1ef34d6c4a9 SKEWNESS(quantity)
      23187db9df02f81ad51d58601254ac41 KURTOSIS(quantity)
      dc5e84709a6116f950bc82fa83ae688c MEDIAN(quantity)
      33ab5a48edda86f714796752b8005aa2 FIRST_VALUE(quantity)
      fab0ee801b8088e7272bf4a5a74c9751 FIRST_N(quantity, 3)
      0e9f5a0ff1d093ce853c443074a87069 LAST_VALUE(quantity)
      43d61b4e1138c9dfbd3f50a877c53b1b LAST_N(quantity, 3)
      2c1e926e465b2a893ba27a38f2834c98 LAST_N_DISTINCT(quantity, 3)
      95ba961033b5999bb714492c27fe2d57 LARGEST_N(quantity, 3)
      c2568cf83119da4ad548df6358ce997e SMALLEST_N(quantity, 3)
      4a8a0dc150529c457ab757d4a98b5e6f MOST_FREQUENT(quantity, 3)
      c26c04ce6d94ecff977ac41b51e25e11 VALUE_COUNTS(quantity)
      7e76522da7b89d997aeb65b61b3e7466 SUM_BY(item, quantity)
      5723705e948f71fad801b30fa6d8ee4d SESSION_COUNT(event_time, '30m')
      8111654e77113c62493e9d17398cac9f DECAYED_SUM(quantity, '3d', '1h')
      edb78846ab46949836dadde1a108cc40 APPROX_COUNT_DISTINCT(quantity)
      68bf36e819df6e72630a9ef317538f8c APPROX_PERCENTILE(quantity, 0.95)
      3c5563db41cc96bc1fd35af0561ff14a SUM(DISTINCT quantity)
      b4a96967166b146f816c4d72511c97df AVG(DISTINCT quantity)
      59f73fb90e69bf4864bbc29e8cd93584 PERCENTILE(quantity, 0.95)
      112f531f6f39bffae929f84ee81a08e5 MAX_BY(item, quantity)
      0d3832727f754d67034f514ddfc8e7b8 MAX_BY(item, quantity, 3)
      16ac14d15179f199e076f919416f7fe5 MIN_BY(item, quantity)
      f693342489b1aab2f687dba3bfc1f4ff MIN_BY(item, quantity, 3)
      f012371a08482231ef4eab4ae28d8e38 CURRENT_SESSION_EVENTS(event_time, '30m')
      e8d4e5d61fcb395c28d80ecacf91801f CURRENT_SESSION_SECONDS(event_time, '30m')
      472495905958c687c920c3744a5165a6 CURRENT_SESSION_START(event_time, '30m')
      """;

  /**
   * These hashes were computed independently of the compiler, from the texts that CanonicalForm
   * describes.
   */
  @Test
  void arePinned() {
    View view = view(FILE);

    assertThat(view.measures().get(0).fingerprint()).isEqualTo("f160ef2f7451c67c3775a19f1842fb65");
    assertThat(view.features().get(0).fingerprint()).isEqualTo("05ef70dd1238980ae21f1a207b654a8b");
  }

  @Test
  void arePinnedForInnerGroupsAndRankedRows() {
    View groups =
        Shop.view(
            "SELECT user_id, MAX(n) AS f FROM (SELECT user_id, COUNT(*) AS n FROM events GROUP BY user_id, item) GROUP BY user_id");
    View rows =
        Shop.view(
"""
SELECT user_id, SUM(quantity) AS f, MAX(item) AS g FROM (
  SELECT *, ROW_NUMBER() OVER (PARTITION BY user_id ORDER BY event_time DESC, item DESC) AS rn FROM events)
WHERE rn <= 50 GROUP BY user_id
""");

    assertThat(groups.fingerprints()).containsExactly("b7d55622c0f9a991f158436ad565d95e");
    assertThat(rows.fingerprints()).containsExactly("61c15fe3cac6b24372430bfba024b373");
  }

  @Test
  void arePinnedForEveryAggregate() {
    List<String[]> pins = AGGREGATES.lines().map(line -> line.split(" ", 2)).toList();
    View view =
        Shop.byUser(
            pins.stream()
                .map(
                    pin ->
                        "%s FILTER (WHERE event_time >= AGO('7d', '1h')) AS f%s"
                            .formatted(pin[1], pin[0]))
                .collect(joining(", ")));

    assertThat(view.measures())
        .extracting(measure -> measure.call().function())
        .as("A new aggregate needs a line in AGGREGATES")
        .containsAll(EnumSet.complementOf(EnumSet.of(AggregateFunction.ROW_NUMBER)));
    assertThat(view.measures())
        .extracting(Measure::fingerprint)
        .containsExactlyElementsOf(pins.stream().map(pin -> pin[0]).toList());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          upper('it''s')                        | UPPER('it''s')
          1.50 + 2e0 - -3                       | -(+(1.50, ~2), -3)
          1 <> 2 OR (3 >= 4 OR TRUE)            | OR(<=(4, 3), <>(1, 2), TRUE)
          2 NOT IN (3, 1)                       | NOT IN(2, 1, 3)
          2 NOT BETWEEN 1 AND 3                 | NOT BETWEEN ASYMMETRIC(2, 1, 3)
          'a' NOT LIKE 'b'                      | NOT LIKE('a', 'b')
          CASE WHEN TRUE THEN 1 END             | CASE(_, (TRUE), (1), NULL)
          CAST(1 AS integer)                    | CAST(1, INT)
          TRY_CAST(1 AS VARCHAR)                | TRY_CAST(1, VARCHAR(2147483647))
          TRIM(LEADING FROM 'a')                | TRIM(LEADING, ' ', 'a')
          DATE '2024-01-02' - INTERVAL '1' DAY  | -(DATE'2024-01-02', INTERVAL(1, '1', DAY))
          FLOOR(TIMESTAMP '2024-01-02 03:04:05' TO HOUR) | FLOOR(TIMESTAMP'2024-01-02 03:04:05', HOUR)
          JSON_VALUE('1', '$' RETURNING INT)    | JSON_VALUE('1', '$', RETURNING, INT)
          ARRAY[1][1]                           | ITEM(ARRAY(1), 1)
          """)
  void useThePinnedCanonicalTexts(String expression, String canonical) {
    View view = Shop.byUser("COUNT(DISTINCT " + expression + ") AS f");

    assertThat(Shop.firstTerm(view).arguments().get(0).canonical()).isEqualTo(canonical);
  }

  /**
   * The hashes in the file are from the compiler as it was while it used only Flink's own
   * functions.
   */
  @Test
  void changeOnlyWhereAFunctionWasCorrected() throws IOException {
    List<String[]> pins =
        IOUtils.resourceToString("/released-fingerprints.txt", UTF_8)
            .lines()
            .map(line -> line.split(" ", 4))
            .toList();
    View view =
        view(
            """
            SET 'table.local-time-zone' = 'Europe/Berlin';
            CREATE TABLE events (
              user_id STRING, event_type STRING, event_time TIMESTAMP_LTZ(3),
              n INT, cents INT, price DECIMAL(12, 2), j STRING, total AS n * cents
            ) WITH ('connector' = 'footfall', 'topic' = 'shop', 'format' = 'json');
            CREATE VIEW profile AS SELECT user_id, %s FROM events GROUP BY user_id
            """
                .formatted(
                    pins.stream().map(pin -> pin[3] + " AS f" + pin[1]).collect(joining(", "))));

    for (int i = 0; i < pins.size(); i++) {
      String[] pin = pins.get(i);
      Manifest.FeatureManifest feature = view.manifest().features().get(i);
      boolean keepsState = feature.measures().get(0).startsWith(pin[2]);
      boolean keepsRows = feature.fingerprint().startsWith(pin[1]);
      assertThat(keepsState ? (keepsRows ? "kept" : "rewritten") : "filled")
          .as(pin[3])
          .isEqualTo(pin[0]);
    }
  }

  @Test
  void surviveARewriteThatMeansTheSame() {
    View rewritten =
        view(
            """
            create table log (
              cost decimal(12,2), extra BOOLEAN, event_time timestamp(3) with local time zone,
              quantity integer, event_type varchar(9), user_id string
            ) with ('format'='json', 'fields.cost'='p', 'connector'='footfall', 'topic'='shop');
            set 'table.local-time-zone'='Asia/Tokyo';
            create temporary view moved as select *, (quantity*cost) `value` from log where 0 <> quantity;
            create view profile as with sums as (
              select count(*) n, sum(m.`value`) filter (
                where now() - interval '1' day <= event_time and (1 < cost and 'buy' = event_type)) s,
                user_id as who
              from moved m group by user_id)
            select n, who, s + 1 as `model:renamed` from sums
            """);
    View original = view(FILE);

    assertThat(rewritten.measures().get(1).fingerprint())
        .isEqualTo(original.measures().get(0).fingerprint());
    assertThat(rewritten.features().get(1).fingerprint())
        .isEqualTo(original.features().get(0).fingerprint());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          Asia/Tokyo       | Asia/Seoul
          quantity * price | quantity + price
          'p'              | 'q'
          'p'              | 'p', 'fields.event_time' = 'sent'
          quantity INT     | quantity BIGINT
          quantity <> 0    | quantity > 0
          " user_id"       | " event_type"
          'buy'            | 'Buy'
          >= AGO           | > AGO
          '24h'            | '24h', '1h'
          SUM              | MAX
          """)
  void changeWithTheMeaning(String before, String after) {
    int from = before.equals(" user_id") ? FILE.indexOf("CREATE VIEW") : 0;
    View changed = view(FILE.substring(0, from) + FILE.substring(from).replace(before, after));
    View original = view(FILE);

    assertThat(changed.measures().get(0).fingerprint())
        .isNotEqualTo(original.measures().get(0).fingerprint());
    assertThat(changed.features().get(0).fingerprint())
        .isNotEqualTo(original.features().get(0).fingerprint());
  }

  @Test
  void letFeaturesShareAMeasureAndStayApart() {
    View view = Shop.byUser("COUNT(*) AS a, count(1) AS b, COUNT(*) + 1 AS c");

    assertThat(view.measures()).hasSize(1);
    assertThat(view.features().stream().map(Feature::fingerprint).distinct()).hasSize(2);
  }

  private static View view(String file) {
    return Shop.compile(file).view("profile");
  }
}
