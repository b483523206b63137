package dev.footfall.window;

import java.sql.Array;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Struct;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Computes a view with DuckDB, as an independent reference. The macros for the time bounds are
 * written from the documentation, not from Footfall's code.
 */
final class DuckAnswer implements AutoCloseable {
  private static final String SCHEMA =
      """
      CREATE TABLE behavior (user_id TEXT, event_type TEXT, event_time TIMESTAMPTZ, item TEXT,
        n INT, price DECIMAL(12, 2), score DOUBLE);
      CREATE MACRO instant(ms) AS timezone('UTC', epoch_ms(ms::BIGINT));
      CREATE MACRO span(s) AS s[:-2]::BIGINT
        * CASE s[-1] WHEN 'm' THEN 60000 WHEN 'h' THEN 3600000 WHEN 'd' THEN 86400000 END;
      CREATE MACRO AGO
        (t, len) AS instant(epoch_ms(t) - span(len)),
        (t, len, step) AS CASE WHEN step = '1d'
          THEN (t::DATE - (span(len) // 86400000)::INT)::TIMESTAMPTZ
          ELSE instant((epoch_ms(t) - span(len)) // span(step) * span(step)) END;
      CREATE MACRO present(l) AS nullif([v FOR v IN l IF v IS NOT NULL], []);
      CREATE MACRO first_copies(l) AS list_filter(l, lambda v, i: list_position(l, v) = i);
      CREATE MACRO sessions(l, gap) AS coalesce(len(list_filter(l, lambda v, i: i = 1 OR v - l[i - 1] > gap)), 0);
      CREATE MACRO current_session(l, now, gap) AS CASE WHEN now - l[-1] <= gap
        THEN l[list_max([CASE WHEN i = 1 OR v - l[i - 1] > gap THEN i END FOR v, i IN l]):] END;
      CREATE MACRO sums_by(l) AS map_from_entries(nullif([
        (g, list_sum([e.x FOR e IN l IF e.k = g]))
        FOR g IN list_distinct([e.k FOR e IN l IF e.x IS NOT NULL])], []));
      """;

  private final Connection connection;
  private final String select;

  DuckAnswer(RandomDefinitions definitions) throws SQLException {
    connection = DriverManager.getConnection("jdbc:duckdb:");
    try (Statement statement = connection.createStatement()) {
      statement.execute("SET threads = 1; SET TimeZone = '" + definitions.zone() + "'");
      statement.execute(SCHEMA);
    }
    select =
        "SELECT user_id, %s FROM %s GROUP BY user_id, t %s"
            .formatted(
                definitions.features().stream()
                    .map(RandomDefinitions.Spelling::duck)
                    .collect(Collectors.joining(", ")),
                definitions.rows().duck(),
                definitions.having())
            .replace("TODAY()", "AGO('0d', '1d')")
            .replace("AGO('", "AGO(t, '")
            .replace("NOW()", "t");
  }

  void execute(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  void add(List<Object[]> rows) throws SQLException {
    String values = "(?, ?, instant(?), ?, ?, ?, ?), ".repeat(rows.size());
    try (PreparedStatement insert =
        connection.prepareStatement("INSERT INTO behavior VALUES " + values)) {
      int parameter = 0;
      for (Object[] row : rows) {
        for (Object cell : row) {
          insert.setObject(++parameter, cell instanceof Instant time ? time.toEpochMilli() : cell);
        }
      }
      insert.execute();
    }
  }

  /** Each user's features at the clock, or just after their newest event if that is later. */
  Map<String, List<Object>> at(long clock) throws SQLException {
    return rows(
        "greatest(" + clock + ", 1 + max(epoch_ms(event_time)) OVER (PARTITION BY user_id))");
  }

  /** Each user's features at the clock, even if some of their rows have a later time. */
  Map<String, List<Object>> exactlyAt(long clock) throws SQLException {
    return rows(Long.toString(clock));
  }

  private Map<String, List<Object>> rows(String asOf) throws SQLException {
    String query =
        "WITH behavior AS (SELECT *, instant(%s) AS t FROM main.behavior) %s"
            .formatted(asOf, select);
    Map<String, List<Object>> rows = new HashMap<>();
    try (Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(query)) {
      while (result.next()) {
        List<Object> row = new ArrayList<>();
        for (int i = 2; i <= result.getMetaData().getColumnCount(); i++) {
          row.add(plain(result.getObject(i)));
        }
        rows.put(result.getString(1), row);
      }
    }
    return rows;
  }

  private static Object plain(Object value) throws SQLException {
    if (value instanceof OffsetDateTime time) {
      return time.toInstant();
    } else if (value instanceof Array || value instanceof Struct) {
      List<Object> parts = new ArrayList<>();
      for (Object part :
          value instanceof Array array
              ? (Object[]) array.getArray()
              : ((Struct) value).getAttributes()) {
        parts.add(plain(part));
      }
      return parts;
    }
    return value;
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }
}
