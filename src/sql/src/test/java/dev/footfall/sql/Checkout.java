package dev.footfall.sql;

import dev.footfall.feature.Definitions;

/**
 * Tables and stored views for request views to read, on one line, so that what follows is on line
 * 2.
 */
final class Checkout {
  static final String STORED =
      ("""
      SET 'table.local-time-zone' = 'Europe/London';
      CREATE TABLE buys (user_id STRING, event_time TIMESTAMP_LTZ(3), item INT, price DECIMAL(6, 2))
      WITH ('connector' = 'footfall', 'topic' = 'buys', 'format' = 'csv');
      CREATE TABLE product (item INT, parent BIGINT, list DECIMAL(6, 2), doubled AS list * 2, PRIMARY KEY (item) NOT ENFORCED)
      WITH ('connector' = 'footfall', 'topic' = 'product', 'format' = 'csv');
      CREATE VIEW users AS SELECT COUNT(*) AS n, user_id, SUM(price) AS spend, MAX(event_time) AS last_at,
        COUNT(*) FILTER (WHERE event_time >= AGO('1h')) AS `model:recent`, UPPER(user_id) AS shout
      FROM buys GROUP BY user_id;
      CREATE VIEW pairs AS SELECT user_id, item, COUNT(*) AS n FROM buys GROUP BY user_id, item;
      CREATE VIEW prices AS SELECT price, COUNT(*) AS n FROM buys GROUP BY price HAVING COUNT(*) > 1;
      CREATE TABLE req (user_id STRING, item BIGINT, total DOUBLE) WITH ('connector' = 'footfall-request');
      """)
              .replace('\n', ' ')
          + "\n";

  private Checkout() {}

  static Definitions compile(String text) {
    return DefinitionCompiler.compile(
        text,
        "features.sql",
        Checkout.class.getClassLoader(),
        ModelSource.inFolder(PredictTest.MODELS));
  }
}
