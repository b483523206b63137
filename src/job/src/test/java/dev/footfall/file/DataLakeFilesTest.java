package dev.footfall.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.footfall.event.Tables;
import dev.footfall.event.text.CsvOptions;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.EventTable.Field;
import dev.footfall.schema.EventTable.Format;
import dev.footfall.value.ValueType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageTypeParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Tests Parquet files and partitioned folders, which DuckDB writes. */
class DataLakeFilesTest {
  private static final String EVENT =
      "SELECT 'u' AS user_id, 'pv' AS event_type, TIMESTAMPTZ '2024-03-10 10:00:00Z' AS event_time";

  private static final Field PRICE = new Field("price", ValueType.DOUBLE, "price");
  private static final Field ITEM = new Field("item", ValueType.STRING, "item");

  @TempDir Path folder;

  @ParameterizedTest
  @EnumSource(names = {"JSON", "CSV"})
  void anOlderFileMayLackAColumnAndNanIsNull(Format format) throws Exception {
    write(EVENT, "1.parquet", "");
    write(EVENT + ", unnest(['nan', '4.25'])::DOUBLE AS price", "2.parquet", "");

    assertThat(lastCells(table(format, PRICE))).containsExactly(null, null, 4.25);
  }

  @Test
  void aUserThatAFloatHasRoundedIsRejected() throws Exception {
    write(EVENT.replace("'u'", "unnest([16777216, 123456789])::FLOAT"), "1.parquet", "");

    assertThat(DecodedFiles.read(folder, Tables.of("t", Format.JSON, Map.of())))
        .satisfiesExactly(
            exact -> assertThat(exact).isEqualTo(List.of("16777216", "pv")),
            rounded -> assertThat(rounded).asString().contains("user_id: ", "has lost digits"));
  }

  @Test
  void emptyFilesAndObjectsSayNothingAboutTheColumns() throws Exception {
    write("SELECT 1 AS other WHERE false", "0.parquet", "");
    write(EVENT + ", [] AS props", "1.json", "FORMAT json");
    write(EVENT + ", {'page': 'home'} AS props", "2.json", "FORMAT json");
    Files.writeString(folder.resolve("_copy=1.json"), "not data");
    EventTable table = table(Format.JSON, new Field("price", ValueType.DOUBLE, "props.price"));

    assertThat(lastCells(table)).containsExactly(null, null);
  }

  @Test
  void anOlderFileMayNotHaveTheColumnUnderAnotherSpellingOrLackTheTime() throws Exception {
    EventTable table = table(Format.JSON, new Field("unit_price", ValueType.DOUBLE, "unit_price"));
    write(EVENT + ", 1 AS unit_price", "2.parquet", "");

    write(EVENT + ", 1 AS unitPrice", "1.parquet", "");
    assertThatThrownBy(() -> lastCells(table)).hasMessageContainingAll("1.parquet", "unitPrice");
    write("SELECT 'u' AS user_id, 'pv' AS event_type", "1.parquet", "");
    assertThatThrownBy(() -> lastCells(table)).hasMessageContaining("has no column event_time");
  }

  @ParameterizedTest
  @EnumSource(names = {"JSON", "CSV"})
  void valuesThatDifferStayDifferentAsText(Format format) throws Exception {
    write(
        EVENT
            + ", unnest(['\\x00\\x91'::BLOB, '\\x00\\x92', '\\xFF', '\\x5Cxff', 'ff', '', 'NULL', NULL]) AS item",
        "1.parquet",
        "");
    write(EVENT + ", unnest(['7.0', '7.5', 'nan'])::FLOAT AS item", "2.parquet", "");
    write(EVENT + ", 8::DECIMAL(9, 2) AS item", "3.parquet", "");
    Map<String, String> options =
        format == Format.CSV ? Map.of("csv.null-literal", "NULL") : Map.of();

    assertThat(lastCells(Tables.of("t", format, options, ITEM)))
        .containsExactly(
            "\\x0091",
            "\\x0092",
            "\\xff",
            "\\x5c786666",
            "ff",
            "",
            "NULL",
            null,
            "7",
            "7.5",
            null,
            "8");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {'unitPrice': 1}       | it has props.unitPrice
          '{"unit_price": 1}'    | props is text
          [{'unit_price': 1}]    | props is an array
          {'colour': 'red'}      | it has user_id, event_type, event_time, props, props.colour
          """)
  void aPathThatLeadsNowhereIsRefused(String props, String message) throws Exception {
    write(EVENT + ", " + props + " AS props", "1.parquet", "");
    EventTable table = table(Format.JSON, new Field("price", ValueType.DOUBLE, "props.unit_price"));

    assertThatThrownBy(() -> lastCells(table)).hasMessageContaining(message);
  }

  @Test
  void jsonHeldAsTextAndTheFieldsOfARowAreCheckedToo() throws Exception {
    ValueType row = ValueType.row(List.of("unit_price"), List.of(ValueType.DOUBLE));
    write(EVENT + ", {'unitPrice': 1} AS props, '{\"a\": 1}' AS raw", "1.json", "FORMAT json");

    assertThatThrownBy(() -> lastCells(table(Format.JSON, new Field("props", row, "props"))))
        .hasMessageContaining("props.unitPrice");
    assertThatThrownBy(() -> lastCells(table(Format.JSON, new Field("a", ValueType.INT, "raw.a"))))
        .hasMessageContainingAll("raw is text", "JSON_VALUE(that_column, '$.a')");
  }

  @ParameterizedTest
  @EnumSource(names = {"JSON", "CSV"})
  void aPathLeadsIntoAStructAMapOrAFlattenedName(Format format) throws Exception {
    write(EVENT + ", {'price': 1.5} AS props", "1.parquet", "");
    write(EVENT + ", MAP {'price': 2.5} AS props", "2.parquet", "");
    write(EVENT + ", {'a': 1} AS props, 3.5 AS \"props.price\"", "3.parquet", "");

    assertThat(lastCells(table(format, new Field("price", ValueType.DOUBLE, "props.price"))))
        .containsExactly(1.5, 2.5, 3.5);
  }

  @ParameterizedTest
  @CsvSource({
    "JSON, FORMAT parquet",
    "CSV, FORMAT parquet",
    "CSV, FORMAT csv",
    "CSV, 'FORMAT csv, HEADER false'"
  })
  void partitionFoldersGiveTheirColumns(Format format, String written) throws Exception {
    write(
        EVENT + ", unnest(['a/b=c', 'é+1 %']) AS item, 2.5 AS price",
        "lake",
        written + ", PARTITION_BY (event_type, item)");
    Map<String, String> options =
        written.contains("HEADER") ? Map.of("csv.header", "false") : Map.of();

    assertThat(DecodedFiles.read(folder, Tables.of("t", format, options, ITEM, PRICE)))
        .containsExactlyInAnyOrder(
            List.of("u", "pv", "a/b=c", 2.5), List.of("u", "pv", "é+1 %", 2.5));
  }

  @Test
  void aRecordsOwnFieldWinsOverItsFolder() throws IOException {
    String record = "{\"user_id\":\"u\",\"event_type\":\"pv\",\"event_time\":1710028740%s}\n";
    for (String name : List.of("_day=1/item=100%", "item=__HIVE_DEFAULT_PARTITION__")) {
      Files.writeString(
          Files.createDirectories(folder.resolve(name)).resolve("part-0"),
          record.formatted("") + record.formatted(",\"item\":\"own\""));
    }

    assertThat(lastCells(table(Format.JSON, ITEM))).containsExactly("100%", "own", null, "own");
  }

  @Test
  void labelsGetTypedColumnsFromTheirFolders() throws Exception {
    write(
        "SELECT 'u' AS id, 'test' AS split, 3 AS fold",
        "labels",
        "FORMAT parquet, PARTITION_BY (split, fold)");

    assertThat(rows(folder)).containsExactly(List.of("u", "test", 3L));
  }

  @ParameterizedTest
  @CsvSource({
    "_delta_log/00000000000000000000.json, Delta Lake",
    ".hoodie/hoodie.properties, Hudi",
    "metadata/00001-a.metadata.json, Iceberg"
  })
  void aTableWithALogIsRefusedFromAboveAndFromInside(String log, String format) throws Exception {
    Path table = folder.resolve("orders");
    Files.createDirectories(table.resolve(log).getParent());
    Files.createFile(table.resolve(log));
    write(EVENT, "orders/data", "FORMAT parquet, PARTITION_BY (event_type)");

    for (Path input : List.of(folder, table, table.resolve("data"))) {
      assertThatThrownBy(() -> InputFile.list(Location.of(input)))
          .hasMessageContainingAll(format, "Export");
    }
  }

  /** The bits are IEEE 754's for 2.5, -65504 and the smallest number above 0. */
  @Test
  void readsHalfPrecisionFloats() throws IOException {
    Path file = folder.resolve("half.parquet");
    var schema =
        MessageTypeParser.parseMessageType(
            "message m { required fixed_len_byte_array(2) w (FLOAT16); }");
    try (var writer =
        ExampleParquetWriter.builder(new LocalOutputFile(file)).withType(schema).build()) {
      for (int bits : List.of(0x4100, 0xfbff, 0x0001)) {
        writer.write(
            new SimpleGroup(schema)
                .append(
                    "w",
                    Binary.fromConstantByteArray(new byte[] {(byte) bits, (byte) (bits >> 8)})));
      }
    }

    assertThat(rows(file)).containsExactly(List.of(2.5f), List.of(-65504f), List.of(0x1p-24f));
  }

  private void write(String query, String name, String options) throws SQLException {
    try (Connection duck = DriverManager.getConnection("jdbc:duckdb:")) {
      duck.createStatement()
          .execute(
              "COPY (%s) TO '%s' (%s)"
                  .formatted(
                      query, folder.resolve(name), options.isEmpty() ? "FORMAT parquet" : options));
    }
  }

  private List<Object> lastCells(EventTable table) {
    List<Object> cells = new ArrayList<>();
    DecodedFiles.read(folder, table).forEach(row -> cells.add(((List<?>) row).get(2)));
    return cells;
  }

  private static List<List<Object>> rows(Path input) {
    InputTable table = InputTable.open(Location.of(input), CsvOptions.DEFAULTS);
    List<List<Object>> rows = new ArrayList<>();
    table.forEach(
        row -> rows.add(table.columns().stream().map(it -> InputTable.value(it, row)).toList()));
    return rows;
  }

  private static EventTable table(Format format, Field field) {
    return Tables.of("t", format, Map.of(), field);
  }
}
