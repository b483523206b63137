package dev.footfall.pipeline;

/** Definitions over a Debezium table whose {@code note} is long enough for the log to leave out. */
final class NotedItems {
  private static final String TABLES =
      """
      CREATE TABLE clicks (user_id STRING, item INT, event_time TIMESTAMP_LTZ(3))
      WITH ('connector' = 'footfall', 'topic' = 'clicks', 'format' = 'json');
      CREATE TABLE items (id INT, user_id STRING, price INT, note STRING, PRIMARY KEY (id) NOT ENFORCED)
      WITH ('connector' = 'footfall', 'topic' = 'items', 'format' = 'debezium-json');
      """;
  static final String PLAIN =
      TABLES + "CREATE VIEW v AS SELECT user_id, COUNT(*) AS n FROM clicks GROUP BY user_id;";
  static final String JOINED =
      TABLES
          + """
          CREATE VIEW v AS SELECT c.user_id, SUM(CHAR_LENGTH(i.note) + i.price) AS n FROM clicks AS c
          JOIN items FOR SYSTEM_TIME AS OF c.event_time AS i ON i.id = c.item GROUP BY c.user_id;
          """;
  static final String AGGREGATED =
      TABLES
          + """
          CREATE VIEW v AS SELECT user_id, SUM(CHAR_LENGTH(note) + price) AS n
          FROM items GROUP BY user_id;
          """;
  static final String NOTE = "x".repeat(3_000);
  static final String UNCHANGED = "__debezium_unavailable_value";

  private NotedItems() {}
}
