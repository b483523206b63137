package dev.footfall.sql;

import static java.util.stream.Collectors.joining;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Timestamp;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Evaluates scalar expressions over {@link AwkwardRows} with DuckDB. */
final class DuckRows implements AutoCloseable {
  private static final String MACROS =
      """
      CREATE MACRO sunday(t) AS date_trunc('week', t + INTERVAL 1 DAY) - INTERVAL 1 DAY;
      CREATE MACRO up(t, down, step) AS CASE WHEN t = down THEN t ELSE down + step::INTERVAL END;
      CREATE MACRO ceil_to(unit, t) AS up(t, date_trunc(unit, t), '1 ' || unit);
      CREATE MACRO local(t) AS t::TIMESTAMP;
      CREATE MACRO valid(j) AS CASE WHEN json_valid(j) THEN j END;
      CREATE MACRO scalar(j, path) AS
        CASE WHEN json_type(valid(j), path) NOT IN ('ARRAY', 'OBJECT') THEN valid(j) ->> path END;
      CREATE MACRO whole(text) AS CASE WHEN TRY_CAST(text AS DOUBLE) % 1 = 0 THEN text END;
      """;

  private final Connection connection = DriverManager.getConnection("jdbc:duckdb:");

  DuckRows(String zone, List<List<@Nullable String>> rows) throws SQLException {
    String columns =
        AwkwardRows.COLUMNS.stream()
            .map(column -> column.name() + " " + column.duckType())
            .collect(joining(", "));
    String values = rows.stream().map(DuckRows::tuple).collect(joining(", "));
    try (Statement statement = connection.createStatement()) {
      statement.execute("SET threads = 1; SET TimeZone = '" + zone + "';" + MACROS);
      statement.execute("CREATE TABLE cells (" + columns + "); INSERT INTO cells VALUES " + values);
    }
  }

  /** Returns the value for each row, or null where the expression fails. */
  List<@Nullable Object> evaluate(String expression) throws SQLException {
    List<@Nullable Object> values = new ArrayList<>();
    try (Statement statement = connection.createStatement();
        ResultSet rows =
            statement.executeQuery("SELECT TRY(" + expression + ") FROM cells ORDER BY rowid")) {
      while (rows.next()) {
        Object value = rows.getObject(1);
        if (value instanceof Timestamp) {
          value = rows.getObject(1, LocalDateTime.class);
        }
        values.add(value instanceof OffsetDateTime time ? time.toInstant() : value);
      }
    }
    return values;
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }

  private static String tuple(List<@Nullable String> row) {
    return row.stream()
        .map(text -> text == null ? "NULL" : SqlText.literal(text))
        .collect(joining(", ", "(", ")"));
  }
}
