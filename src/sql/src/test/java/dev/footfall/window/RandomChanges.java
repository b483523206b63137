package dev.footfall.window;

import static dev.footfall.window.RandomDefinitions.pick;
import static java.util.stream.Collectors.joining;

import dev.footfall.window.RandomDefinitions.Spelling;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A keyed table with the key {@code (id, part)} and the columns of {@link RandomDefinitions}, and
 * random Debezium records for it. DuckDB gets the records as rows of {@code <name>_log}.
 */
record RandomChanges(String name, String idType) {
  static final List<String> COLUMNS =
      List.of("user_id", "event_type", "event_time", "item", "n", "price", "score");

  private static final int RESENT = 30;

  /**
   * One record of the log.
   *
   * @param row the values of {@link #COLUMNS}
   */
  @SuppressWarnings("ArrayRecordComponent")
  record Change(int id, String part, long time, int lsn, boolean deletes, Object[] row) {
    String json() {
      String key = "\"id\":%d,\"part\":\"%s\"".formatted(id, part);
      return "{\"op\":\"%s\",\"before\":%s,\"after\":%s,\"source\":{\"connector\":\"postgresql\",\"ts_ms\":%d,\"lsn\":%d}}"
          .formatted(
              deletes ? "d" : "u",
              deletes ? "{" + key + "}" : "null",
              deletes ? "null" : "{" + key + "," + fields(row) + "}",
              time,
              lsn);
    }

    private String values() {
      return "(%d, '%s', instant(%d), %d, %s, %s)"
          .formatted(id, part, time, lsn, deletes, literals(row));
    }
  }

  static RandomChanges of(String name, Random random) {
    return new RandomChanges(name, pick(List.of("BIGINT", "SMALLINT", "DECIMAL(6, 2)"), random));
  }

  /**
   * In DuckDB, the table has a row for each version, which holds from {@code since} to just before
   * {@code until}.
   */
  Spelling declaration() {
    return new Spelling(
        "CREATE TABLE %s (id %s, part STRING, %s, PRIMARY KEY (id, part) NOT ENFORCED) WITH ('connector' = 'footfall', 'topic' = '%1$s', 'format' = 'debezium-json');\n"
            .formatted(name, idType, RandomDefinitions.COLUMNS),
        """
        CREATE TABLE %s_log AS SELECT 0 AS id, '' AS part, now() AS since, 0 AS lsn, FALSE AS deletes, * FROM clicks LIMIT 0;
        CREATE VIEW %1$s AS SELECT * FROM (
          SELECT *, lead(since, 1, 'infinity') OVER (PARTITION BY id, part ORDER BY since, lsn) AS until
          FROM (SELECT DISTINCT * FROM %1$s_log)) WHERE NOT deletes;
        """
            .formatted(name));
  }

  String insert(List<Change> changes) {
    return changes.stream()
        .map(Change::values)
        .collect(joining(", ", "INSERT INTO " + name + "_log VALUES ", ""));
  }

  /**
   * Returns a log in order. Many records have the time of the one before, and a row's own time may
   * be days before or after its version's.
   *
   * @param ids how many ids there are, from -4 on
   */
  static List<Change> log(long start, int ids, boolean nullTimes, Random random) {
    List<Object[]> rows = RandomEvents.events(start, random);
    List<Change> log = new ArrayList<>();
    long time = start;
    for (Object[] row : rows) {
      if (nullTimes && random.nextInt(10) == 0) {
        row[2] = null;
      }
      if (random.nextBoolean()) {
        time =
            Math.max(
                time,
                start
                    + RandomEvents.roundOff(RandomEvents.SPAN * log.size() / rows.size(), random));
      }
      boolean sameKey = !log.isEmpty() && random.nextInt(4) == 0;
      log.add(
          new Change(
              sameKey ? log.get(log.size() - 1).id() : random.nextInt(ids) - 4,
              sameKey ? log.get(log.size() - 1).part() : pick(List.of("pv", "buy"), random),
              time,
              log.size() + 1,
              random.nextInt(5) == 0,
              row));
    }
    return log;
  }

  /** Returns a part of a log as it may arrive: with an earlier stretch again, or in no order. */
  static List<Change> delivered(List<Change> log, int from, int to, Random random) {
    List<Change> records = new ArrayList<>(log.subList(from, to));
    int again = random.nextInt(to);
    records.addAll(log.subList(again, Math.min(to, again + RESENT)));
    if (random.nextBoolean()) {
      Collections.shuffle(records, random);
    }
    return records;
  }

  /** Returns a row as the fields of a JSON object. */
  static String fields(Object[] row) {
    return IntStream.range(0, row.length)
        .mapToObj(i -> "\"" + COLUMNS.get(i) + "\":" + json(row[i]))
        .collect(joining(","));
  }

  private static String literals(Object[] row) {
    return Stream.of(row)
        .map(value -> value == null ? "NULL" : "'" + value + "'")
        .collect(joining(", "));
  }

  static String insertEvents(List<Object[]> events) {
    return events.stream()
        .map(row -> "(" + literals(row) + ")")
        .collect(joining(", ", "INSERT INTO clicks VALUES ", ""));
  }

  private static String json(Object value) {
    return value instanceof String || value instanceof Instant
        ? "\"" + value + "\""
        : String.valueOf(value);
  }
}
