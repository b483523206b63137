package dev.footfall.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.footfall.FootfallException;
import dev.footfall.event.text.CsvOptions;
import dev.footfall.schema.Column;
import dev.footfall.value.ValueType;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TablesTest {
  @TempDir Path folder;

  @Test
  void parquetReadsTheSameInDuckDbAndHere() throws Exception {
    List<Column> columns =
        List.of(
            new Column("stat:n", ValueType.BIGINT),
            new Column("spend", ValueType.decimal(12, 2)),
            new Column("at", ValueType.of(ValueType.Kind.TIMESTAMP_LTZ, 6, 0)),
            new Column("day", ValueType.of(ValueType.Kind.DATE)),
            new Column(
                "last",
                ValueType.array(
                    ValueType.row(
                        List.of("id", "ok"), List.of(ValueType.STRING, ValueType.BOOLEAN)))),
            new Column("counts", ValueType.map(ValueType.STRING, ValueType.DOUBLE)));
    Object[] values = {
      -7L,
      new BigDecimal("-19.90"),
      Instant.parse("2024-03-10T08:00:00.123Z"),
      LocalDate.of(2024, 3, 10),
      List.of(Arrays.asList("杭", null)),
      Map.of("a", 1.5)
    };
    Path file = write("t.parquet", CsvUse.UNSTATED, columns, values, new Object[values.length]);

    try (Connection duck = DriverManager.getConnection("jdbc:duckdb:");
        ResultSet rows =
            duck.createStatement()
                .executeQuery(
                    "SELECT concat_ws('|', \"stat:n\", spend, epoch_ms(\"at\"), day, last, counts) FROM '"
                        + file
                        + "'")) {
      assertThat(rows.next()).isTrue();
      assertThat(rows.getString(1))
          .isEqualTo("-7|-19.90|1710057600123|2024-03-10|[{'id': 杭, 'ok': NULL}]|{a=1.5}");
    }
    assertThat(InputTable.open(Location.of(file), CsvOptions.DEFAULTS).columns())
        .isEqualTo(columns);
    assertThat(read(file))
        .containsExactly(Arrays.asList(values), Arrays.asList(new Object[values.length]));
  }

  @Test
  void csvForASpreadsheetKeepsFormulasAsTextAndNumbersAsNumbers() throws IOException {
    Path file =
        write(
            "t.csv",
            CsvUse.SPREADSHEET,
            List.of(new Column("=name", ValueType.STRING), new Column("n", ValueType.INT)),
            new Object[] {"=1+1", -1},
            new Object[] {"@a,\"b\"", null},
            new Object[] {"-5", 2},
            new Object[] {"a;=1", 3});

    assertThat(file).hasContent("'=name,n\n'=1+1,-1\n\"'@a,\"\"b\"\"\",\n-5,2\n\"a;=1\",3\n");
  }

  @ParameterizedTest
  @ValueSource(strings = {"=1+1", "+49151", "-a", "@a", " =1", "＝1"})
  void csvOfUnstatedUseRefusesAFormulaInACellOrTheHeader(String text) throws IOException {
    List<Column> plain = List.of(new Column("a", ValueType.STRING));
    List<Column> named = List.of(new Column(text, ValueType.STRING));

    assertThatThrownBy(() -> write("t.csv", CsvUse.UNSTATED, plain, new Object[] {text}))
        .hasMessageContaining("--csv-for");
    assertThatThrownBy(() -> write("t.csv", CsvUse.UNSTATED, named))
        .hasMessageContaining("--csv-for");
    assertThat(folder).isEmptyDirectory();
    assertThat(write("t.csv", CsvUse.PROGRAM, named, new Object[] {text}))
        .hasContent(text + "\n" + text);
  }

  @Test
  void csvTellsAnEmptyTextFromNull() throws IOException {
    List<Column> columns =
        List.of(
            new Column("a", ValueType.STRING),
            new Column("b", ValueType.STRING),
            new Column("c", ValueType.STRING));

    assertThat(write("t.csv", CsvUse.UNSTATED, columns, new Object[] {"", null, "\"\""}))
        .hasContent("a,b,c\n\"\",,\"\"\"\"\"\"");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "id,age,score,vip,city\n007,31,0.5,true,NA\n8,,NA,FALSE,Ely\n",
        "\uFEFFsep=;\r\nid;age;score;vip;city;\r\n007;31;0,5;true;NA;\r\n\r\n8;;NA;FALSE;\"Ely\";\r\n",
        "{\"id\":\"007\",\"age\":31,\"score\":0.5,\"vip\":true,\"city\":\"NA\"}\n{\"id\":8,\"vip\":false,\"city\":\"Ely\"}"
      })
  void columnsGetTheNarrowestTypeThatLosesNothing(String text) throws IOException {
    assertThat(read(Files.writeString(folder.resolve("t"), text)))
        .containsExactly(
            Arrays.asList("007", 31L, 0.5, true, "NA"),
            Arrays.asList("8", null, null, false, "Ely"));
  }

  @Test
  void aPointBetweenSemicolonsIsDecimalOnlyIfAnotherCellProvesIt() throws IOException {
    Path file = Files.writeString(folder.resolve("t"), "a;b\n7;0.5\n1.200;1.200\n");

    assertThat(read(file)).containsExactly(List.of("7", 0.5), List.of("1.200", 1.2));
    assertThat(InputTable.open(Location.of(file), CsvOptions.DEFAULTS).strayText("a"))
        .contains("t:3");
  }

  @Test
  void aCutParquetFileIsNamed() throws IOException {
    Path file = Files.writeString(folder.resolve("cut.parquet"), "PAR1 and no more");

    assertThatThrownBy(() -> InputTable.open(Location.of(file), CsvOptions.DEFAULTS))
        .isInstanceOf(FootfallException.class)
        .hasMessageContaining("cut.parquet is cut short");
  }

  private Path write(String name, CsvUse use, List<Column> columns, Object[]... rows)
      throws IOException {
    try (OutputTable table = new OutputTable(Location.of(folder.resolve(name)), columns, use)) {
      Stream.of(rows).forEach(table::write);
      table.commit();
    }
    return folder.resolve(name);
  }

  private static List<List<Object>> read(Path file) {
    InputTable table = InputTable.open(Location.of(file), CsvOptions.DEFAULTS);
    List<List<Object>> rows = new ArrayList<>();
    table.forEach(
        row ->
            rows.add(
                table.columns().stream().map(column -> InputTable.value(column, row)).toList()));
    return rows;
  }
}
