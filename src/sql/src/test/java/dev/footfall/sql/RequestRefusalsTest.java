package dev.footfall.sql;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.footfall.FootfallException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each statement starts on line 2, and {@code ~} is the line break before what is refused. */
class RequestRefusalsTest {
  private static final String STORED =
      Shop.TABLE.strip()
          + " CREATE VIEW pairs AS SELECT user_id, item, COUNT(*) AS n FROM events GROUP BY user_id, item;"
          + " CREATE TEMPORARY VIEW draft AS SELECT * FROM events;"
          + " CREATE TABLE req (user_id STRING, item STRING, id INT) WITH ('connector' = 'footfall-request');\n";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      SELECT n FROM req JOIN ~pairs USING (user_id, item)                 | write LEFT JOIN pairs with its key (user_id, item)
      SELECT n FROM req, ~pairs                                           | write LEFT JOIN pairs
      SELECT n FROM req LEFT JOIN ~pairs p USING (user_id)                | add AND p.item = ...
      SELECT n FROM req r LEFT JOIN pairs p ON p.user_id = r.user_id AND p.item = r.item AND ~p.n > 1 | Remove p.n > 1, and write CASE WHEN p.n > 1
      SELECT n FROM req r LEFT JOIN pairs p ON p.item = r.item AND p.user_id = ~r.id | r.id is INT, but the key p.user_id is STRING; write CAST(r.id AS STRING)
      SELECT n FROM req r LEFT JOIN ~pairs r USING (user_id, item)        | the name 'r' is used twice
      SELECT id FROM req LEFT JOIN ~events USING (user_id)                | 'events' cannot be joined. A request view looks up stored views and keyed tables by name, and those above this line are pairs
      SELECT id FROM req LEFT JOIN ~draft USING (user_id)                 | If it only selects from one of those, join that one
      SELECT id FROM req LEFT JOIN ~(SELECT * FROM pairs) p USING (item)  | a query cannot be joined
      SELECT r.id FROM req r LEFT JOIN ~req s USING (item)                | a request can be read only once
      SELECT id FROM req LEFT JOIN ~pairs FOR SYSTEM_TIME AS OF NOW() AS p USING (user_id, item) | remove FOR SYSTEM_TIME AS OF
      SELECT id FROM req CROSS JOIN ~UNNEST(ARRAY[1]) AS t (x)            | it has no UNNEST
      SELECT id FROM ~events LEFT JOIN req USING (user_id)                | must start from it
      WITH ~p AS (SELECT * FROM pairs) SELECT id FROM req                 | p does not read the request
      SELECT id FROM req WHERE ~id > 1                                    | it has no WHERE
      SELECT user_id, COUNT(*) AS n FROM req ~GROUP BY user_id            | Requests are not stored, so aggregate events in a stored view
      SELECT ~SUM(id) AS n FROM req                                       | no aggregate such as SUM(id)
      SELECT ~LISTAGG(item) AS n FROM req                                 | no aggregate such as LISTAGG(item)
      SELECT ~ROW_NUMBER() OVER (ORDER BY id) AS n FROM req               | has no OVER
      ~SELECT DISTINCT id FROM req                                        | it has no DISTINCT
      SELECT id FROM req ~ORDER BY id                                     | sort the answer in the caller
      SELECT id FROM req ~LIMIT 1                                         | no ORDER BY or LIMIT
      SELECT item FROM events UNION ALL ~SELECT item FROM req             | it has no UNION
      SELECT ~(SELECT MAX(n) FROM pairs) AS n FROM req                    | a subquery can stand only in FROM or WITH
      SELECT ~RAND() AS n FROM req                                        | a training set would get other values
      SELECT ~UNIX_TIMESTAMP() AS n FROM req                              | EXTRACT(EPOCH FROM NOW())
      SELECT ~CURRENT_TIMESTAMP(0) AS n FROM req                          | CURRENT_TIMESTAMP takes no precision
      SELECT ~AGO(item) AS n FROM req                                     | AGO takes constant lengths
      SELECT r.*, ~p.* FROM req r LEFT JOIN pairs p USING (user_id, item) | two columns are named 'user_id'
      SELECT ~id + 1 FROM req                                             | id + 1 has no name
      SELECT ~s.* FROM req r                                              | no part named 's'; it has r
      SELECT ~spend FROM req                                              | there is no column 'spend'
      SELECT ~user_id FROM req r LEFT JOIN pairs p ON p.user_id = r.user_id AND p.item = r.item | write p.user_id or r.user_id
      SELECT id, ~nothing(id) AS n FROM req                               | No match found for function signature nothing
      SELECT CASE WHEN id > 0 THEN 1 ELSE 2 * ~nothing(id) END AS n FROM req | No match found for function signature nothing
      SELECT id FROM (SELECT id, ~nothing(id) AS unread FROM req)          | No match found for function signature nothing
      SELECT item FROM (SELECT r.*, ~p.* FROM req r LEFT JOIN pairs p USING (user_id, item)) | two columns are named 'user_id'
      WITH w AS (SELECT id + 1 AS k FROM req) SELECT n FROM w LEFT JOIN ~pairs p ON p.item = 'a' AND p.user_id = k | is INT, but the key p.user_id is STRING
      SELECT id, ~NULL AS n FROM req                                      | needs a type, as in CAST(NULL AS DOUBLE)
      SELECT id FROM ~Req                                                 | there are draft, events, pairs, req
      SELECT id FROM ~shop.req                                            | with no catalog or database
      SELECT ~p.item IS NULL AS unseen FROM req LEFT JOIN pairs p USING (user_id, item) | p.item IS NULL cannot tell whether a key has events
      SELECT ~PREDICT('tensor.onnx', id) AS n FROM req                    | it takes 2 values, and is given 1
      """)
  void aQueryIsRefusedAtItsLine(String query, String advice) {
    assertRefused("CREATE VIEW v AS " + query, advice);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      CREATE VIEW ~pairs AS SELECT id FROM req                            | the name 'pairs' is used twice
      CREATE VIEW ~req AS SELECT item, COUNT(*) AS n FROM events GROUP BY item | the name 'req' is used twice
      CREATE VIEW ~`a/b` AS SELECT id FROM req                            | cannot name a request view
      CREATE TEMPORARY VIEW v AS SELECT ~nothing(id) AS n FROM req        | No match found for function signature nothing
      CREATE TABLE t (a INT, b AS NOW()) WITH (@); ~CREATE VIEW v AS SELECT b - b AS c FROM t | write TIMESTAMPDIFF(SECOND, earlier, later)
      CREATE TABLE t (a INT) WITH (@, ~'topic' = 't')                     | remove 'topic'
      CREATE TABLE t (a INT, ~PRIMARY KEY (a) NOT ENFORCED) WITH (@)      | it has no PRIMARY KEY
      CREATE TABLE t (a INT, ~b INT METADATA) WITH (@)                    | a request has no METADATA
      CREATE TABLE t (a INT, ~a INT) WITH (@)                             | the column a is declared twice
      CREATE TABLE t (a INT, ~b BYTES) WITH (@)                           | the type BYTES cannot be kept
      CREATE TABLE t (a INT, ~b AS RAND()) WITH (@)                       | RAND is not deterministic
      ~CREATE TABLE t WITH (@)                                            | declare the columns that a caller sends
      CREATE TABLE t (a INT) WITH (~'connector' = 'request')              | or 'footfall-request' for what a caller sends
      """)
  void aStatementIsRefusedAtItsLine(String statement, String advice) {
    assertRefused(statement.replace("@", "'connector' = 'footfall-request'"), advice);
  }

  private static void assertRefused(String statement, String advice) {
    assertThatThrownBy(() -> Checkout.compile(STORED + statement.replace('~', '\n')))
        .isInstanceOf(FootfallException.class)
        .hasMessageStartingWith("features.sql:3: ")
        .hasMessageContaining(advice);
  }
}
