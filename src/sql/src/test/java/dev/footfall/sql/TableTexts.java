package dev.footfall.sql;

import dev.footfall.schema.EventTable;

/** Compiles an event table from its columns and options. */
final class TableTexts {
  static final String COLUMNS = "user_id STRING, event_type STRING, event_time TIMESTAMP_LTZ(3)";

  private TableTexts() {}

  /** The columns are on line 2, and the options on line 4. */
  static String file(String columns, String options) {
    return """
        CREATE TABLE e (
          %s
        ) WITH ('connector' = 'footfall', 'topic' = 'shop',
          %s);
        CREATE VIEW v AS SELECT user_id, COUNT(*) AS n FROM e GROUP BY user_id;
        """
        .formatted(columns, options);
  }

  static EventTable compile(String columns, String options) {
    return compile(columns, options, TableTexts.class.getClassLoader());
  }

  static EventTable compile(String columns, String options, ClassLoader userCode) {
    return DefinitionCompiler.compile(file(columns, options), "f.sql", userCode).onlyTable();
  }
}
