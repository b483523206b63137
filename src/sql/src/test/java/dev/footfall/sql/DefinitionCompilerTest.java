package dev.footfall.sql;

import static dev.footfall.sql.Shop.TABLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.footfall.FootfallException;
import dev.footfall.aggregate.AggregateFunction;
import dev.footfall.feature.Definitions;
import dev.footfall.feature.Feature;
import dev.footfall.feature.View;
import dev.footfall.schema.Column;
import dev.footfall.schema.ColumnReference;
import dev.footfall.schema.EventTable;
import dev.footfall.value.ValueType;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class DefinitionCompilerTest {
  private static final String VIEW =
      "CREATE VIEW profile AS SELECT user_id, COUNT(*) AS n FROM events GROUP BY user_id;";

  @Test
  void defaultsToUtcAndTheMainPipeline() {
    Definitions definitions = Shop.compile(TABLE + VIEW);

    assertThat(definitions.pipeline()).isEqualTo("main");
    assertThat(definitions.zone()).isEqualTo(ZoneId.of("UTC"));
    assertThat(definitions.warnings()).isEmpty();
  }

  @Test
  void readsSettingsMappingsAndComputedColumns() {
    Definitions definitions =
        Shop.compile(
            """
            SET 'pipeline.name' = 'risk';
            CREATE TEMPORARY TABLE events (
              user_id AS COALESCE(login, device), login STRING, device VARCHAR(20),
              event_type STRING NOT NULL, event_time TIMESTAMP_LTZ(3) COMMENT 'when; it happened'
            ) WITH ('connector' = 'footfall', 'topic' = 'shop', 'format' = 'csv',
                    'csv.header' = 'false', 'fields.login' = 'Login Name');
            SET 'table.local-time-zone' = 'Asia/Tokyo';
            """
                + VIEW);
    EventTable events = definitions.onlyTable();

    assertThat(definitions.pipeline()).isEqualTo("risk");
    assertThat(events.zone()).isEqualTo(ZoneId.of("Asia/Tokyo"));
    assertThat(events.options()).isEqualTo(Map.of("csv.header", "false"));
    assertThat(events.fields())
        .map(EventTable.Field::source)
        .containsExactly("Login Name", "device", "event_type", "event_time");
    assertThat(Shop.evaluate(events.computed().get(0).value(), null, "phone")).isEqualTo("phone");
    assertThat(definitions.view("profile").branches().get(0).keys().get(0))
        .isInstanceOfSatisfying(ColumnReference.class, key -> assertThat(key.index()).isEqualTo(4));
  }

  @Test
  void readsAFileAsWindowsSavesIt(@TempDir Path folder) throws Exception {
    String text = "\uFEFF-- a; b\n/* c; */\t" + TABLE + ";\n" + VIEW + " -- the end";
    Path file = Files.writeString(folder.resolve("f.sql"), text.replace("\n", "\r\n"));

    assertThat(DefinitionCompiler.compile(file).views())
        .isEqualTo(Shop.compile(TABLE + VIEW).views());
  }

  @Test
  void namesAFileThatCannotBeRead(@TempDir Path folder) throws Exception {
    Path wide = Files.writeString(folder.resolve("wide.sql"), TABLE, StandardCharsets.UTF_16);

    assertThatThrownBy(() -> DefinitionCompiler.compile(wide))
        .isInstanceOf(FootfallException.class)
        .hasMessageContaining("wide.sql: the file is not UTF-8");
    assertThatThrownBy(() -> DefinitionCompiler.compile(folder.resolve("absent.sql")))
        .hasMessageContaining("absent.sql: there is no such file");
  }

  @Test
  void givesQualifiersAndFlinksTypes() {
    View view =
        Shop.byUser(
            "SUM(price) AS spend, AVG(price) AS `model:mean`, SUM(quantity) AS units,"
                + " COUNT(DISTINCT item, price) AS offers, MAX(event_time) AS `base:seen`");

    assertThat(view.schema().features())
        .containsExactly(
            new Column("stat:spend", ValueType.decimal(38, 2)),
            new Column("model:mean", ValueType.decimal(38, 6)),
            new Column("stat:units", ValueType.INT),
            new Column("stat:offers", ValueType.BIGINT),
            new Column("base:seen", ValueType.INSTANT));
    assertThat(view.measures().get(3).call().function())
        .isEqualTo(AggregateFunction.COUNT_DISTINCT);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          event_time >= AGO('24h')                             | >= AGO('1d')
          NOW() - INTERVAL '90' MINUTE < event_time            | > AGO('90m')
          event_time > CURRENT_TIMESTAMP - INTERVAL '1 12' DAY TO HOUR | > AGO('36h')
          event_time > NOW() + INTERVAL '-0.5' SECOND          | > AGO('500ms')
          event_time > NOW() - INTERVAL '180' DAY(3) - INTERVAL -'1' DAY | > AGO('179d')
          events.event_time >= today()                         | >= AGO('0d', '1d')
          TODAY() > event_time AND event_time >= AGO('1d', '1d') | >= AGO('1d', '1d') AND < AGO('0d', '1d')
          event_time BETWEEN AGO('7d', '1h') AND AGO('1h')     | >= AGO('7d', '1h') AND <= AGO('1h')
          event_time BETWEEN AGO('7d') AND NOW()               | >= AGO('7d')
          event_time > TIMESTAMP '2024-01-01 00:00:00'         | lifetime
          """)
  void readsTimeBounds(String condition, String window) {
    View view = Shop.byUser("COUNT(*) FILTER (WHERE " + condition + ") AS n");

    assertThat(view.measures().get(0).window().canonical()).isEqualTo(window);
  }

  @Test
  void splitsConditionsIntoWindowsAndFilters() {
    View view =
        Shop.view(
            """
            SELECT user_id, COUNT(*) FILTER (WHERE event_time < TODAY() AND quantity > 1) AS n
            FROM events WHERE event_type <> 'pv' AND event_time >= AGO('7d', '1d') GROUP BY user_id
            """);
    Object[] row = {"u", "pv", Instant.EPOCH, "pen", 2, BigDecimal.ONE};

    assertThat(view.measures().get(0).window().canonical())
        .isEqualTo(">= AGO('7d', '1d') AND < AGO('0d', '1d')");
    assertThat(Shop.evaluate(view.branches().get(0).where(), row)).isEqualTo(false);
    assertThat(Shop.evaluate(Shop.firstTerm(view).filter(), row)).isEqualTo(true);
  }

  @Test
  void derivesFeaturesFromKeysAndSharedMeasures() {
    View view =
        Shop.view(
            """
            WITH sold (who, amount) AS (SELECT user_id, quantity * price FROM events e WHERE e.quantity > 0)
            SELECT t.*, UPPER(who) || ':' || CAST(total / n AS STRING) AS label
            FROM (SELECT COUNT(1) AS n, SUM(amount) AS total, who FROM sold GROUP BY who) AS t
            """);

    assertThat(view.schema().keys()).containsExactly(new Column("who", ValueType.STRING));
    assertThat(view.features())
        .map(Feature::measures)
        .containsExactly(List.of(0), List.of(1), List.of(0, 1));
    assertThat(view.features().get(1).sql()).isEqualTo("SUM(quantity * price)");
    assertThat(Shop.evaluate(view.features().get(2).value(), "ann", 4L, new BigDecimal("10.00")))
        .isEqualTo("ANN:2.500000");
  }

  @Test
  void groupsByExpressionsInTheFilesZone() {
    Definitions definitions =
        Shop.compile(
            TABLE
                + """
                SET 'table.local-time-zone' = 'Asia/Tokyo';
                CREATE TEMPORARY VIEW buys AS SELECT * FROM events WHERE event_type = 'buy';
                CREATE VIEW daily (n, `day`, product) AS
                SELECT COUNT(*), CAST(event_time AS DATE), item FROM buys
                GROUP BY (item, CAST(event_time AS DATE));
                """
                + VIEW);
    View daily = definitions.view("daily");

    assertThat(definitions.views()).map(View::name).containsExactly("daily", "profile");
    assertThat(daily.schema().keys()).map(Column::name).containsExactly("product", "day");
    assertThat(
            Shop.evaluate(
                daily.branches().get(0).keys().get(1),
                "u",
                "buy",
                Instant.parse("2024-05-01T15:00:00Z")))
        .isEqualTo(LocalDate.of(2024, 5, 2));
  }

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "ROW_NUMBER")
  void compilesTheExampleCallOfEveryAggregate(AggregateFunction function) {
    String call = Aggregates.usage(function) + " FILTER (WHERE event_time >= AGO('7d', '1h'))";
    View view =
        Shop.view(
            "SELECT user_id, %s AS f FROM (SELECT *, quantity AS x, price AS y FROM events) GROUP BY user_id"
                .formatted(call));

    assertThat(view.measures().get(0).call().function()).isEqualTo(function);
    assertThat(view.measures().get(0).call().constants()).hasSameSizeAs(function.parameters());
  }

  @Test
  void warnsOfATruncatedAverageAndAnEmptyWindow() {
    Definitions definitions =
        Shop.compile(
            TABLE
                + """
                CREATE VIEW profile AS SELECT user_id, AVG(price) AS fine,
                  AVG(quantity) AS basket,
                  COUNT(*) FILTER (WHERE event_time BETWEEN AGO('1d') AND AGO('2d')) AS never
                FROM events GROUP BY user_id
                """);

    assertThat(definitions.warnings()).hasSize(2);
    assertThat(definitions.warnings().get(0))
        .startsWith("features.sql:3: ")
        .endsWith("AVG(CAST(quantity AS DOUBLE))");
    assertThat(definitions.warnings().get(1)).startsWith("features.sql:4: no event is ever");
  }
}
