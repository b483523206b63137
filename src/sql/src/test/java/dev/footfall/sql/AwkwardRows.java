package dev.footfall.sql;

import dev.footfall.value.ValueText;
import dev.footfall.value.ValueType;
import dev.footfall.value.ValueType.Kind;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Rows whose cells are at the edges of their types, of calendars and of daylight saving time. */
final class AwkwardRows {
  private static final int ROWS = 400;

  private static final String INTS =
      "0 1 -1 2 -7 15 500 46341 4500000 -4500000 2147483647 -2147483647 -2147483648";
  private static final String BIGINTS =
      "0 1 -1 -7 25 128 32768 2147483648 -2147483649 3037000500 1710064800123 9007199254740993"
          + " 9223372036854775807 -9223372036854775808";
  private static final String DOUBLES =
      "0 0.5 -0.5 1.5 2.5 -2.5 0.125 127.9 -128.9 1234.5625 1e-30 2147483647.5 2147483648"
          + " 9.223372036854775807e18 -1e19 1e25 1e300";

  /**
   * Most are at the edge of a month, or close to a change of the clocks in New York or São Paulo.
   */
  private static final String INSTANTS =
      """
      2024-03-10T06:59:59.999Z 2024-03-10T07:00:00Z 2024-03-10T23:30:15.250Z 2024-03-11T03:59:00Z
      2024-11-03T04:00:00Z 2024-11-03T05:30:00Z 2024-11-03T06:30:00.001Z 2024-11-04T04:30:00Z
      2018-11-04T02:59:59Z 2018-11-04T03:00:00Z 2018-11-04T15:00:00Z 2018-02-18T02:30:00Z
      2024-01-31T18:00:00Z 2024-02-29T18:15:00Z 2024-03-01T02:00:00Z 2024-04-01T00:00:00Z
      2024-04-01T04:00:00Z 2024-12-01T10:00:00Z 2024-12-31T23:59:59.999Z 2021-01-01T00:00:00Z
      2000-01-01T00:00:00Z 2001-01-01T00:00:00Z 1970-01-01T00:00:00Z 1969-12-31T23:59:59.500Z
      1965-12-31T12:30:45.678Z 2036-07-04T12:00:00Z 1950-06-15T01:02:03Z
      """;

  private static final String DOCUMENTS =
      """
      {"a":10} {"a":2.5} {"a":10.0} {"a":-0.004} {"a":1e3} {"a":3000000000} {"a":9007199254740993}
      {"a":123456789012345678901234567890} {"a":12345678.91} {"a":"12"} {"a":"x"} {"a":""} {"a":true}
      {"a":"false"} {"a":null} {"a":[1,2]} {"a":{"b":7}} {"b":1} {"a":"北\\u4eac\\n"} [3,4] 5 null {"a":
      oops
      """;

  /**
   * A column.
   *
   * @param values the values to choose from, as text that both DuckDB and {@link ValueText} read
   */
  record Column(String name, ValueType type, String duckType, List<String> values) {}

  static final List<Column> COLUMNS =
      List.of(
          column("t8", ValueType.of(Kind.TINYINT), "TINYINT", "0 1 -1 12 125 127 -128"),
          column("s16", ValueType.of(Kind.SMALLINT), "SMALLINT", "0 -1 182 32767 -32768"),
          column("i", ValueType.INT, "INT", INTS),
          column("k", ValueType.INT, "INT", INTS),
          column("n", ValueType.INT, "INT", "0 1 -1 2 -3 12 -13 25"),
          column("b", ValueType.BIGINT, "BIGINT", BIGINTS),
          column("c", ValueType.BIGINT, "BIGINT", BIGINTS),
          column("x", ValueType.DOUBLE, "DOUBLE", DOUBLES),
          column("f", ValueType.of(Kind.FLOAT), "FLOAT", "0 0.5 -2.5 200.25 3e9 1e30"),
          column(
              "d",
              ValueType.decimal(12, 2),
              "DECIMAL(12, 2)",
              "0.00 0.50 -0.50 2.50 -19.99 99.95 128.00 2147483648.00 9999999999.99"),
          column("t", ValueType.INSTANT, "TIMESTAMPTZ", INSTANTS),
          column("u", ValueType.INSTANT, "TIMESTAMPTZ", INSTANTS),
          column("ts", ValueType.of(Kind.TIMESTAMP, 3, 0), "TIMESTAMP", INSTANTS.replace("Z", "")),
          column("us", ValueType.of(Kind.TIMESTAMP, 3, 0), "TIMESTAMP", INSTANTS.replace("Z", "")),
          new Column("dt", ValueType.of(Kind.DATE), "DATE", dates()),
          new Column("du", ValueType.of(Kind.DATE), "DATE", dates()),
          column("j", ValueType.STRING, "TEXT", DOCUMENTS),
          column(
              "num",
              ValueType.STRING,
              "TEXT",
              "0 -7 +7 007 128 2147483648 -2147483648 9223372036854775808 abc - x 12k 7d 1,5 1.005 -.5 1e2 1e99999999"),
          new Column(
              "txt",
              ValueType.STRING,
              "TEXT",
              List.of(
                  "2024-02-29 23:59:59",
                  "2023-02-29 10:00:00",
                  "2024-04-31 10:00:00",
                  "2024-13-01 10:00:00",
                  "2024-01-01 25:00:00",
                  "2024-01-01 10:61:00",
                  "1969-12-31 23:59:59",
                  "2024-07-04 00:00:00",
                  "2024-03-10 02:30:00",
                  "soon",
                  "")));

  private AwkwardRows() {}

  /** Returns rows of texts in the order of {@link #COLUMNS}. One cell in twenty is NULL. */
  static List<List<@Nullable String>> draw(long seed) {
    Random random = new Random(seed);
    return IntStream.range(0, ROWS)
        .mapToObj(
            row -> COLUMNS.stream().<@Nullable String>map(column -> pick(column, random)).toList())
        .toList();
  }

  static @Nullable Object[] parse(List<@Nullable String> texts) {
    @Nullable Object[] row = new Object[texts.size()];
    for (int i = 0; i < row.length; i++) {
      String text = texts.get(i);
      row[i] = text == null ? null : ValueText.parse(COLUMNS.get(i).type(), text);
    }
    return row;
  }

  private static @Nullable String pick(Column column, Random random) {
    List<String> values = column.values();
    return random.nextInt(20) == 0 ? null : values.get(random.nextInt(values.size()));
  }

  /** The dates of the instants, and the days around each of seven new years. */
  private static List<String> dates() {
    return Stream.concat(
            words(INSTANTS).stream()
                .map(text -> LocalDate.ofInstant(Instant.parse(text), ZoneOffset.UTC)),
            IntStream.range(0, 49)
                .mapToObj(i -> LocalDate.of(2019 + i / 7, 12, 29).plusDays(i % 7)))
        .map(LocalDate::toString)
        .toList();
  }

  private static Column column(String name, ValueType type, String duckType, String values) {
    return new Column(name, type, duckType, words(values));
  }

  private static List<String> words(String text) {
    return Arrays.asList(text.strip().split("\\s+"));
  }
}
