package dev.footfall.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.feature.Feature;
import dev.footfall.feature.View;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Savepoints find state by fingerprint: a pinned value that changes loses users' state. */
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
   * The hashes were worked out apart from this code, from the texts that CanonicalForm describes.
   */
  @Test
  void arePinned() {
    View view = view(FILE);

    assertThat(view.measures().get(0).fingerprint()).isEqualTo("f160ef2f7451c67c3775a19f1842fb65");
    assertThat(view.features().get(0).fingerprint()).isEqualTo("05ef70dd1238980ae21f1a207b654a8b");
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
  void hashPinnedSpellings(String expression, String canonical) {
    View view = Shop.byUser("COUNT(DISTINCT " + expression + ") AS f");

    assertThat(view.measures().get(0).arguments().get(0).canonical()).isEqualTo(canonical);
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
