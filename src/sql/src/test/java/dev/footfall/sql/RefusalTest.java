package dev.footfall.sql;

import static dev.footfall.sql.Shop.TABLE;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.footfall.FootfallException;
import org.apache.flink.table.functions.ScalarFunction;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Tests the compiler's error messages and their line numbers. In each text, ¶ is a line break, and
 * the error is on the line after the first ¶.
 */
public class RefusalTest {
  private static final String VIEW =
      "CREATE VIEW profile AS SELECT user_id, COUNT(*) AS n FROM events GROUP BY user_id";

  /** A user's function that is not deterministic. */
  public static final class Dice extends ScalarFunction {
    private static final long serialVersionUID = 1L;

    public double eval() {
      return Math.random();
    }

    @Override
    public boolean isDeterministic() {
      return false;
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '^',
      textBlock =
          """
          SUM(prise) AS f | no column 'prise'; there are user_id
          SUM(item) AS f | SUM
          COUNT(*) FILTER (WHERE nope(item)) AS f | No match found for function signature nope
          COUNT(*) FILTER (WHERE quantity) AS f | not a condition
          COUNT(*) FILTER (WHERE item = "pen") AS f | 'single quotes'
          COUNT(*) AS model:score | backticks
          COUNT(*) AS value | write `value`
          COUNT(*) | has no name
          COUNT(*) FILTER (WHERE quantity != 1) AS f | write <>
          COUNT(*) AS `meta:as_of` | meta: is reserved
          COUNT(*) AS `model:` | not a qualifier
          COUNT(*) AS `stat:n` | two columns would be stored as stat:n
          COUNT(*) AS n | two columns
          item | neither in the GROUP BY
          LISTAGG(item) AS f | LISTAGG is not an aggregate that Footfall keeps
          MEDIAN(DISTINCT price) AS f | only COUNT, SUM and AVG take DISTINCT
          SUM(price, 2) AS f | write SUM(x)
          SUM(*) AS f | write SUM(x)
          MAX(SUM(price)) AS f | inside another
          MAX(CAST(item AS BYTES)) AS f | cannot be kept
          COUNT(*) OVER (ORDER BY event_time) AS f | FILTER (WHERE event_time >= AGO
          (SELECT MAX(price) FROM events) AS f | subquery
          TIMESTAMPDIFF(SECOND, MAX(event_time), NOW()) AS f | store MAX(event_time)
          MAX(CURRENT_DATE) AS f | CURRENT_DATE reads the clock
          MAX(UNIX_TIMESTAMP()) AS f | reads the clock
          SUM(CASE WHEN event_time >= AGO('1d') THEN 1 END) AS f | AND term of a FILTER
          COUNT(*) FILTER (WHERE event_time >= AGO('1d') OR quantity > 1) AS f | AND term
          COUNT(*) FILTER (WHERE event_time NOT BETWEEN AGO('2d') AND AGO('1d')) AS f | AND term
          COUNT(*) FILTER (WHERE event_time >= CURRENT_DATE) AS f | TODAY()
          COUNT(*) FILTER (WHERE event_time >= TODAY() - INTERVAL '6' DAY) AS f | AGO('6d', '1d')
          COUNT(*) FILTER (WHERE event_time >= NOW() - INTERVAL '1' MONTH) AS f | AGO('30d', '1d')
          COUNT(*) FILTER (WHERE event_time >= NOW() - INTERVAL '180' DAY) AS f | DAY(3)
          COUNT(*) FILTER (WHERE event_time >= NOW() + INTERVAL '1' DAY) AS f | future
          COUNT(*) FILTER (WHERE event_time >= AGO('1 week')) AS f | not a length
          COUNT(*) FILTER (WHERE event_time >= AGO('7d', '7h')) AS f | does not divide a day
          COUNT(*) FILTER (WHERE event_time >= AGO(item)) AS f | constant lengths
          COUNT(*) FILTER (WHERE RAND() < 0.1) AS f | not deterministic
          """)
  void refusesAColumn(String column, String cause) {
    assertRefused(
        "CREATE VIEW profile AS SELECT user_id, COUNT(*) AS n,¶"
            + column
            + "¶FROM events GROUP BY user_id",
        cause);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '^',
      textBlock =
          """
          FROM events a¶JOIN events b USING (user_id) GROUP BY user_id | LEFT JOIN product FOR SYSTEM_TIME AS OF
          FROM events GROUP BY user_id¶HAVING MAX(event_time) > AGO('1d') | reads the clock
          FROM events GROUP BY user_id¶ORDER BY n | ORDER BY
          FROM events GROUP BY user_id¶LIMIT 3 | LIMIT
          FROM events GROUP BY user_id¶UNION SELECT item, 1 FROM events | write UNION ALL
          FROM events GROUP BY¶ROLLUP (user_id) | one view for each key
          FROM events GROUP BY user_id,¶TUMBLE(event_time, INTERVAL '1' DAY) | TUMBLE windows
          FROM¶TABLE(HOP(TABLE events, DESCRIPTOR(event_time), INTERVAL '1' HOUR, INTERVAL '1' DAY)) GROUP BY user_id | HOP windows
          FROM events GROUP BY user_id,¶item | the key item is not selected
          FROM events GROUP BY¶1 | no position or alias
          FROM events GROUP BY user_id,¶ARRAY[item] | a key cannot be ARRAY<STRING>
          FROM¶event GROUP BY user_id | no table or view 'event'
          FROM events¶WHERE UUID() <> item GROUP BY user_id | not deterministic
          FROM events GROUP BY user_id¶CREATE VIEW other AS SELECT 1 | semicolon
          ,¶FROM events GROUP BY user_id | stray comma
          FROM events¶WHERE (quantity > 1 | ends too early
          FROM events¶WHERE item = 'pen | syntax error
          FROM events GROUP BY ¶user_id /* open | syntax error
          """)
  void refusesAClause(String clauses, String cause) {
    assertRefused("CREATE VIEW profile AS SELECT user_id, COUNT(*) AS n " + clauses, cause);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '^',
      textBlock =
          """
          SET 'table.exec.state.ttl' = '1d' | can SET only
          SET | can SET only
          SET 'table.local-time-zone' = 'Shanghai' | not a time zone
          SET 'table.local-time-zone' = 'UTC+8' | not a time zone
          SET 'pipeline.name' = 'a/b' | cannot name a pipeline
          SET 'pipeline.name' = 'a'; SET 'pipeline.name' = 'b' | set twice
          SELECT * FROM events | holds only SET
          CREATE TABLE more (user_id STRING, event_time TIMESTAMP_LTZ(3)) WITH ('connector' = 'footfall', 'topic' = 'other;shop', 'format' = 'json') | events reads this topic already
          CREATE VIEW profile AS SELECT user_id, COUNT(*) n FROM events GROUP BY user_id | used twice
          CREATE VIEW `a b` AS SELECT user_id, COUNT(*) n FROM events GROUP BY user_id | HBase table
          CREATE VIEW footfall_meta AS SELECT user_id, COUNT(*) n FROM events GROUP BY user_id | reserved
          CREATE VIEW buys AS SELECT * FROM events | CREATE TEMPORARY VIEW
          CREATE VIEW total AS SELECT COUNT(*) n FROM events | no key
          CREATE VIEW users AS SELECT user_id FROM events GROUP BY user_id | no aggregate
          CREATE VIEW users AS SELECT DISTINCT user_id FROM events | SELECT DISTINCT
          CREATE VIEW busy AS SELECT user_id, COUNT(*) n FROM events WHERE COUNT(*) > 5 GROUP BY user_id | write HAVING
          CREATE VIEW sizes AS SELECT n, COUNT(*) users FROM profile GROUP BY n | some of the inner key's columns
          CREATE TEMPORARY VIEW odd AS SELECT nope(item) AS x FROM events | nope
          CREATE FUNCTION f AS 'com.example.Absent' | FOOTFALL_JARS
          CREATE FUNCTION f AS 'java.lang.String' | UserDefinedFunction
          CREATE FUNCTION ago AS 'com.example.Ago' | AGO already
          CREATE FUNCTION f AS 'dev.footfall.sql.RefusalTest$Dice' | not deterministic
          """)
  void refusesAStatement(String statement, String cause) {
    assertRefused(VIEW + ";¶" + statement, cause);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '^',
      textBlock =
          """
          event_time TIMESTAMP_LTZ(3) | ¶event_time TIMESTAMP(3) | declare it TIMESTAMP_LTZ(3)
          event_time TIMESTAMP_LTZ(3) | ¶event_time AS TO_TIMESTAMP_LTZ(quantity, 0) | cannot be computed
          CREATE TABLE events (user_id | ¶CREATE TABLE events (uid | 'fields.user_id'
          user_id STRING | ¶user_id DOUBLE | STRING or a whole number
          item STRING | ¶item BYTES | cannot be kept
          item STRING | ¶item STRING NOT NULL | would not be enforced
          item STRING | ¶item STRING METADATA | METADATA
          item STRING | ¶item AS PROCTIME() | reads the clock
          item STRING | ¶item AS UPPER(nope) | nope
          item STRING | ¶item AS nope(user_id) | nope
          item STRING | ¶price STRING | price
          item STRING | ¶UNIQUE (user_id) NOT ENFORCED | event_id
          item STRING | ¶WATERMARK FOR event_time AS event_time | its own clock
          'connector' = 'footfall' | ¶'connector' = 'kafka' | must be 'footfall'
          'topic' = 'shop' | ¶'topic' = 'a,b' | one Kafka topic
          'topic' = 'shop' | ¶'topic-pattern' = 'a(' | not a regular expression
          'topic' = 'shop' | 'topic' = 'shop',¶'topic-pattern' = 'a' | cannot be combined
          'format' = 'json' | ¶'format' = 'jsno' | must be 'json', 'csv', 'avro'
          'json' | 'json',¶'topic' = 'other' | given twice
          'json' | 'json',¶'scan.startup.mode' = 'latest' | is not an option
          'json' | 'json',¶'fields.itme' = 'sku' | names no physical column
          'json' | 'json',¶'csv.header' = 'false' | 'format' = 'csv'
          'json' | 'csv',¶'csv.header' = 'no' | 'true' or 'false'
          """)
  void refusesATable(String right, String wrong, String cause) {
    assertFileRefused(TABLE.replace(right, wrong) + VIEW, "features.sql:2: ", cause);
  }

  @ParameterizedTest
  @CsvSource({"'', no event table", "-- nothing yet, no event table"})
  void refusesAnEmptyFile(String text, String cause) {
    assertFileRefused(text, "features.sql: ", cause);
  }

  private static void assertRefused(String afterTable, String cause) {
    assertFileRefused(TABLE + afterTable, "features.sql:3: ", cause);
  }

  private static void assertFileRefused(String text, String location, String cause) {
    assertThatThrownBy(() -> Shop.compile(text.replace('¶', '\n')))
        .isInstanceOf(FootfallException.class)
        .hasMessageStartingWith(location)
        .hasMessageContaining(cause);
  }
}
