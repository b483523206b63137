package dev.footfall.batch.training;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.footfall.FootfallException;
import dev.footfall.event.text.CsvOptions;
import dev.footfall.feature.Definitions;
import dev.footfall.feature.RequestView;
import dev.footfall.file.Location;
import dev.footfall.file.OutputTable;
import dev.footfall.format.RequestJson;
import dev.footfall.schema.Column;
import dev.footfall.sql.DefinitionCompiler;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests how the labels' cells become the columns of requests. */
class RequestLabelsTest {
  private static final Definitions DEFINITIONS =
      DefinitionCompiler.compile(
          """
          SET 'table.local-time-zone' = 'Asia/Shanghai';
          CREATE TABLE e (user_id STRING, event_time TIMESTAMP_LTZ(3))
          WITH ('connector' = 'footfall', 'topic' = 't', 'format' = 'json');
          CREATE VIEW seen AS SELECT user_id, COUNT(*) AS n FROM e GROUP BY user_id;

          CREATE TABLE typed (id STRING, n INT, price DECIMAL(5, 2), paid BOOLEAN, sent TIMESTAMP_LTZ(3),
            vector ARRAY<FLOAT>, counts MAP<STRING, INT>) WITH ('connector' = 'footfall-request');
          CREATE VIEW everything AS SELECT * FROM typed;

          CREATE TABLE basket (user_id STRING, items INT NOT NULL, tags ARRAY<STRING>, unread INT)
          WITH ('connector' = 'footfall-request');
          CREATE VIEW risk AS
          SELECT r.user_id, NOW() AS as_of, s.n, r.items + CARDINALITY(r.tags) AS size_
          FROM basket AS r LEFT JOIN seen AS s ON s.user_id = r.user_id;
          CREATE VIEW doubled AS SELECT items * 2 AS items FROM basket;

          CREATE TABLE measured (x DOUBLE, place ROW<a FLOAT, b ARRAY<STRING>>) WITH ('connector' = 'footfall-request');
          CREATE VIEW banded AS SELECT r.place, s.n
          FROM measured AS r LEFT JOIN seen AS s ON s.user_id = CAST(FLOOR(LOG10(r.x)) AS STRING);
          """,
          "f.sql",
          RequestLabelsTest.class.getClassLoader());
  private static final String FULL =
      "[31, 4, 1.50, true, 2024-03-10T02:30:00Z, [0.5, null], {a=1}]";
  private static final String EMPTY = "[null, null, null, null, null, null, null]";

  @TempDir Path folder;

  @Test
  void csvCellsAreReadAsInEvents() throws IOException {
    Labels labels =
        open(
            "everything",
            """
            ID,n,price,paid,sent,vector,counts,as_of
            31,4.0,1.5,yes,2024-03-10 10:30,"[0.5, null]","{""a"": 1.0}",2024-03-11
            "",,NaN,,NaT,,,2024-03-11
            """);

    assertThat(requests(labels)).containsExactly(FULL, EMPTY);
  }

  @Test
  void jsonValuesAreReadAsInEvents() throws IOException {
    Labels labels =
        open(
            "everything",
            """
            {"id":31.0,"n":"4","price":15e-1,"paid":true,"sent":1710037800,"vector":[0.5,null],"counts":{"a":1},"as_of":"2024-03-11"}
            {"id":NaN,"n":null,"as_of":"2024-03-11"}
            {"id":"","vector":[],"as_of":"2024-03-11"}
            """);

    assertThat(requests(labels))
        .containsExactly(FULL, EMPTY, "[, null, null, null, null, [], null]");
  }

  /** The comparison is of texts, which show the order of a map's entries and the sign of a zero. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          everything | "id":" 7.0 ","n":7.0,"price":1.005,"paid":1,"sent":1710037800.123,"vector":[-0.0,0.1,NaN],"counts":{"b":1,"a":null}
          everything | "id":1e3,"n":"+7","price":"1e-7","paid":"n","sent":"2024-03-10","vector":[16777217],"counts":{}
          banded     | "x":-0.0,"place":{"B":["",null],"a":-0}
          banded     | "x":1.5e+12,"place":{}
          banded     | "x":1.2345678901234568e+18,"place":null
          """)
  void theJobGetsExactlyTheValuesThatTheServerWould(String name, String columns)
      throws IOException {
    RequestView view = view(name).query();
    byte[] body = ("{\"context\":{" + columns + "}}").getBytes(UTF_8);
    Object[] served = RequestJson.parse(body, view, DEFINITIONS.zone(), false).rows().get(0);
    RequestRows rows = new RequestRows(view);
    List<String> carried = new ArrayList<>();

    open(name, "{" + columns + ",\"as_of\":\"2024-03-11\"}")
        .forEach(
            label -> {
              Object[] cells = rows.read(rows.start(0, label.requests().get(0), 0)).cells();
              carried.add(Arrays.toString(Arrays.copyOf(cells, served.length)));
            });

    assertThat(carried).containsExactly(Arrays.toString(served));
  }

  @Test
  void parquetValuesAreConvertedToTheDeclaredTypes() throws Exception {
    Path file = folder.resolve("labels.parquet");
    try (Connection duck = DriverManager.getConnection("jdbc:duckdb:");
        Statement sql = duck.createStatement()) {
      sql.execute(
          """
          COPY (SELECT *, DATE '2024-03-11' AS as_of FROM (VALUES
            (31::DOUBLE, 4::DOUBLE, 1.5::FLOAT, true, TIMESTAMP '2024-03-10 10:30:00', [0.5::DOUBLE, NULL], MAP {'a': 1::BIGINT}),
            ('NaN'::DOUBLE, 'NaN'::DOUBLE, NULL, NULL, NULL, NULL, NULL))
            AS t (id, n, price, paid, sent, vector, counts)) TO '%s'"""
              .formatted(file));
    }

    assertThat(requests(open("everything", file))).containsExactly(FULL, EMPTY);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          user_id,items,as_of/u,1,T                       | has no column tags. It has: user_id, items, as_of
          user_id,items,tags,as_of/u,1,,T/u,,,T           | labels:3: items is empty, but is NOT NULL in basket.
          user_id,items,tags,as_of/u,few,,T               | labels:2: items: 'few' is not a number
          user_id,items,tags,as_of/u,3000000000,,T        | labels:2: items: '3000000000' does not fit INT
          user_id;items;tags;as_of/u;1.000;;T             | labels:2: items: '1.000' may have a dot that marks thousands
          user_id,items,tags,as_of/u,"1,200",,T           | labels:2: items: '1,200' may have a decimal comma; write
          user_id,items,tags,as_of/u,1,[1,T               | labels:2: tags:
          user_id,items,tags,as_of/u,1,7,T                | labels:2: tags: '7' is not ARRAY<STRING>
          user_id,items,tags,as_of/1.51154E+12,1,,T       | labels:2: user_id: '1.51154E+12' has lost digits
          user_id,items,tags,as_of,n/u,1,,T,5             | has a column n, and risk gives that name to s.n
          """)
  void aBadLabelIsRefusedWithItsPlace(String text, String message) {
    assertThatThrownBy(
            () -> requests(open("risk", text.replace("/", "\n").replace("T", "2024-03-11"))))
        .isInstanceOf(FootfallException.class)
        .hasMessageContaining(message);
  }

  @Test
  void aColumnThatIsPassedOnAppearsOnceAndOneThatIsChangedIsRefused() throws IOException {
    String text = "as_of,items,tags,user_id\n2024-03-11,1,,u";

    assertThat(new TrainingRows(open("risk", text), view("risk"), OutputTable.Kind.CSV).columns())
        .map(Column::name)
        .containsExactly("as_of", "items", "tags", "user_id", "n", "size_");
    assertThatThrownBy(() -> open("doubled", text))
        .hasMessageContaining("has a column items, and doubled gives that name to items * 2");
  }

  private static TrainingView view(String name) {
    return TrainingView.of(DEFINITIONS, DEFINITIONS.requestView(name).orElseThrow());
  }

  private Labels open(String view, String text) throws IOException {
    return open(view, Files.writeString(folder.resolve("labels"), text));
  }

  private static Labels open(String view, Path file) {
    return new Labels(Location.of(file), CsvOptions.DEFAULTS, view(view));
  }

  private static List<String> requests(Labels labels) {
    List<String> requests = new ArrayList<>();
    labels.forEach(label -> requests.add(Arrays.toString(label.requests().get(0))));
    return requests;
  }
}
