package dev.footfall.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.footfall.feature.Definitions;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.Expression;
import dev.footfall.value.ValueType;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.flink.table.runtime.typeutils.ExternalTypeInfo;
import org.apache.flink.table.types.DataType;
import org.apache.flink.types.Row;
import org.apache.flink.util.CloseableIterator;
import org.apache.flink.util.CollectionUtil;
import org.apache.flink.util.InstantiationUtil;
import org.assertj.core.api.SoftAssertions;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/**
 * Checks that compiled expressions give the same values as a stock Flink SQL job, where that is
 * right.
 */
public class ExpressionCompilerTest {
  private static final String ZONE = "America/New_York";
  private static final String FUNCTION = "CREATE FUNCTION shout AS '" + Shout.class.getName() + "'";
  private static final String COLUMNS =
      "user_id STRING, event_type STRING, event_time TIMESTAMP_LTZ(3), s STRING, n INT,"
          + " d DECIMAL(12, 2), x DOUBLE, j STRING, tags ARRAY<STRING>, m MAP<STRING, INT>,"
          + " r ROW<city STRING, zip INT>";
  private static final List<List<@Nullable Object>> ROWS =
      List.of(
          Arrays.asList(
              "1",
              "buy",
              Instant.parse("2024-03-10T03:30:00.123Z"),
              "42",
              7,
              new BigDecimal("19.99"),
              2.5,
              "{\"a\":{\"b\":3},\"c\":[1,2]}",
              List.of("p", "q"),
              Map.of("k", 1),
              List.of("Oslo", 150)),
          Arrays.asList(
              "2",
              "refund",
              Instant.parse("2024-11-03T06:30:00Z"),
              " 北京 it's ",
              -3,
              new BigDecimal("-0.05"),
              -0.125,
              "not json",
              List.of(),
              Map.of(),
              Arrays.asList(null, 9)),
          Arrays.asList(
              "3",
              "pv",
              Instant.parse("2024-12-31T23:59:59.999Z"),
              null,
              null,
              null,
              null,
              null,
              null,
              null,
              null));
  private static final List<String> EXPRESSIONS =
      """
      COALESCE(s, j, 'none')
      COALESCE(d, 0)
      NULLIF(n, 7)
      IFNULL(n, 0)
      IF(n > 0, 'up', 'down')
      IF(n > 0, d, 1)
      CASE WHEN n < 0 THEN 'refund' ELSE 'buy' END
      CASE event_type WHEN 'buy' THEN 5 WHEN 'pv' THEN 1.5 END
      event_type IN ('pv', 'refund', 'x')
      event_type NOT IN ('pv', 'buy')
      n IN (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22)
      n NOT IN (7, NULL)
      s NOT IN ('a', 'b', 'c', 'd', 'e', 'f', 'g', 'h', '42', 'longer')
      n + 0 IN (-3, 1, 2, 3, 4, 5, 6, 8, 10000000000)
      d IN (19.99, 3)
      n BETWEEN -3 AND 5
      n NOT BETWEEN SYMMETRIC 5 AND -3
      n IS DISTINCT FROM 7
      (n > 0) IS NOT TRUE
      NOT (n > 0 OR s IS NULL) AND x < 0
      x - (x - 1) - -2
      -(-d)
      s LIKE '%北京%'
      s NOT LIKE '4_'
      s LIKE '4!%' ESCAPE '!'
      s SIMILAR TO '[0-9]+'
      s = ' 北京 it''s '
      s || '-' || '😀\\n'
      TRIM(s)
      TRIM(LEADING '4' FROM s)
      SUBSTRING(s FROM 2 FOR 2)
      POSITION('2' IN s)
      OVERLAY(s PLACING 'z' FROM 1)
      CHAR_LENGTH(UPPER(s))
      CONCAT_WS('/', s, event_type)
      REGEXP_EXTRACT(s, '(\\d)', 1)
      REGEXP_REPLACE(s, '\\s', '')
      SPLIT_INDEX(s, ' ', 1)
      MD5(s)
      MOD(HASH_CODE(user_id), 10)
      PARSE_URL('http://example.com/?q=' || user_id, 'QUERY', 'q')
      TRY_CAST(s AS INT)
      TRY_CAST(s AS DECIMAL(5, 1))
      CAST(d AS INT)
      CAST(d AS STRING)
      CAST(n AS VARCHAR)
      CAST(x AS DECIMAL(4, 2))
      CAST(n AS DOUBLE) / NULLIF(n + 3, 0)
      n / 2
      n % 2
      n * d
      d / 3
      d * d - 0.001
      ROUND(d, 1)
      ROUND(x)
      FLOOR(d)
      ABS(d)
      LN(ABS(x)) + POWER(x, 2) * PI + 1e-3
      GREATEST(n, 0, d)
      CAST(event_time AS DATE)
      CAST(event_time AS TIMESTAMP(3))
      CAST(event_time AS STRING)
      CAST(event_time AS TIME)
      DATE_FORMAT(event_time, 'yyyy-MM-dd HH')
      HOUR(event_time)
      DAYOFWEEK(event_time)
      EXTRACT(YEAR FROM event_time)
      FLOOR(event_time TO HOUR)
      event_time + INTERVAL '1' DAY
      event_time > TIMESTAMP '2024-11-03 01:00:00'
      TIMESTAMPADD(HOUR, 2, event_time)
      TIMESTAMPDIFF(DAY, TIMESTAMP '2024-01-01 00:00:00', CAST(event_time AS TIMESTAMP(3)))
      CAST(event_time AS DATE) > DATE '2024-03-09'
      UNIX_TIMESTAMP(CAST(event_time AS STRING))
      FROM_UNIXTIME(n)
      TO_TIMESTAMP_LTZ(n, 0)
      JSON_VALUE(j, '$.a.b')
      JSON_VALUE(j, '$.a.b' RETURNING INT DEFAULT 0 ON ERROR)
      JSON_QUERY(j, '$.c')
      JSON_EXISTS(j, '$.a')
      j IS JSON
      JSON_OBJECT('n' VALUE n, 's' VALUE s)
      tags[1]
      CARDINALITY(tags)
      ARRAY_CONTAINS(tags, 'q')
      ARRAY_JOIN(tags, ',')
      m['k']
      r.city
      r.zip + 1.5
      ARRAY[n, 1]
      MAP[event_type, d]
      ROW(s, n)
      CAST(ROW(s, n) AS ROW<label STRING, size BIGINT>)
      shout(event_type)
      """
          .lines()
          .toList();

  /** A user's function. */
  public static final class Shout extends ScalarFunction {
    private static final long serialVersionUID = 1L;

    public String eval(String text) {
      return text + "!";
    }
  }

  @Test
  void giveTheValuesAndTypesOfStockFlink() throws Exception {
    EventTable events = InstantiationUtil.clone(withComputed(EXPRESSIONS)).onlyTable();
    StreamTableEnvironment tables = stockFlink(events);
    Table stock = tables.sqlQuery("SELECT " + String.join(", ", EXPRESSIONS) + " FROM events");
    List<Row> expected;
    try (CloseableIterator<Row> rows = tables.toDataStream(stock).executeAndCollect()) {
      expected = CollectionUtil.iteratorToList(rows);
    }
    SoftAssertions softly = new SoftAssertions();
    for (int i = 0; i < EXPRESSIONS.size(); i++) {
      Expression ours = events.computed().get(i).value();
      DataType type = stock.getResolvedSchema().getColumnDataTypes().get(i);
      softly
          .assertThat(ours.type())
          .as(EXPRESSIONS.get(i))
          .isEqualTo(FlinkTypes.fromFlink(type.getLogicalType()));
      for (int row = 0; row < ROWS.size(); row++) {
        softly
            .assertThat(Shop.evaluate(ours, ROWS.get(row).toArray()))
            .as("%s of row %d", EXPRESSIONS.get(i), row)
            .isEqualTo(FlinkValues.fromFlink(ours.type(), expected.get(row).getField(i)));
      }
    }
    softly.assertAll();
  }

  @Test
  void holdArraysAndRowsAsLists() {
    Expression nested = computed("ARRAY[ROW(r.city, d, tags)]");

    assertThat(Shop.evaluate(nested, ROWS.get(0).toArray()))
        .isEqualTo(List.of(List.of("Oslo", new BigDecimal("19.99"), List.of("p", "q"))));
  }

  @Test
  void throwOnACastThatFails() {
    Expression.Evaluator cast = computed("CAST(s AS INT)").open(getClass().getClassLoader());

    assertThatThrownBy(() -> cast.evaluate(ROWS.get(1).toArray())).hasMessageContaining("北京");
    assertThat(cast.evaluate(ROWS.get(0).toArray())).isEqualTo(42);
  }

  @Test
  void takeALongList() {
    String list =
        IntStream.range(0, 2_000).mapToObj(i -> "'" + i + "'").collect(Collectors.joining(", "));
    Expression listed = computed("s IN (" + list + ")");

    assertThat(ROWS)
        .map(row -> Shop.evaluate(listed, row.toArray()))
        .containsExactly(true, false, null);
  }

  @Test
  void carryNothingOfTheParser() throws Exception {
    byte[] bytes = InstantiationUtil.serializeObject(withComputed(EXPRESSIONS));

    assertThat(new String(bytes, StandardCharsets.ISO_8859_1).split("[^\\w.]+"))
        .filteredOn(word -> word.contains("sql.parser") || word.contains("calcite"))
        .isEmpty();
  }

  private static Expression computed(String expression) {
    return withComputed(List.of(expression)).onlyTable().computed().get(0).value();
  }

  private static Definitions withComputed(List<String> expressions) {
    String computed =
        IntStream.range(0, expressions.size())
            .mapToObj(i -> ",\nc" + i + " AS " + expressions.get(i))
            .collect(Collectors.joining());
    return Shop.compile(
        """
        SET 'table.local-time-zone' = '%s'; %s; CREATE TABLE events (%s%s)
        WITH ('connector' = 'footfall', 'topic' = 'shop', 'format' = 'json');
        CREATE VIEW profile AS SELECT user_id, COUNT(*) AS events FROM events GROUP BY user_id
        """
            .formatted(ZONE, FUNCTION, COLUMNS, computed));
  }

  private static StreamTableEnvironment stockFlink(EventTable events) {
    Configuration loopback =
        Configuration.fromMap(
            Map.of(
                "rest.bind-address",
                "127.0.0.1",
                "jobmanager.bind-host",
                "127.0.0.1",
                "taskmanager.bind-host",
                "127.0.0.1",
                "taskmanager.host",
                "127.0.0.1"));
    StreamExecutionEnvironment streams =
        StreamExecutionEnvironment.createLocalEnvironment(1, loopback);
    StreamTableEnvironment tables = StreamTableEnvironment.create(streams);
    tables.getConfig().setLocalTimeZone(ZoneId.of(ZONE));
    tables.executeSql(FUNCTION);
    ValueType type =
        ValueType.row(
            events.fields().stream().map(EventTable.Field::name).toList(),
            events.fields().stream().map(EventTable.Field::type).toList());
    List<Row> rows = ROWS.stream().map(row -> (Row) FlinkValues.toFlink(type, row)).toList();
    tables.createTemporaryView(
        "events", streams.fromData(rows, ExternalTypeInfo.of(FlinkTypes.toFlink(type))));
    return tables;
  }
}
