package dev.footfall.file;

import static dev.footfall.format.Decoding.column;
import static dev.footfall.format.Producers.EVENT;
import static dev.footfall.format.Producers.EVENT_FIELDS;
import static dev.footfall.format.Producers.avroFile;
import static dev.footfall.format.Producers.field;
import static dev.footfall.format.Producers.schema;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.footfall.FootfallException;
import dev.footfall.event.Tables;
import dev.footfall.event.text.CsvOptions;
import dev.footfall.format.Producers;
import dev.footfall.format.RecordEncoder;
import dev.footfall.schema.Column;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.EventTable.Format;
import dev.footfall.schema.Metadata;
import dev.footfall.value.ValueType;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumWriter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Avro container files as input, and files of every kind as the input of a binary table. */
class AvroFilesTest {
  private static final String SCHEMA =
      schema(
          EVENT_FIELDS,
          field(
              "price", "['null',{'type':'bytes','logicalType':'decimal','precision':6,'scale':2}]"),
          field("tags", "{'type':'array','items':'string'}"),
          field("city", "'string'"));
  private static final String ROW =
      EVENT + ",'price':{'bytes':'\\u0001\\u0000'},'tags':['a','ü'],'city':'Köln'";
  private static final String EMPTY_ROW = EVENT + ",'price':null,'tags':[],'city':'Rom'";
  private static final EventTable.Field[] COLUMNS = {
    column("price", ValueType.decimal(6, 2)), column("tags", ValueType.array(ValueType.STRING))
  };
  private static final List<Object> CELLS =
      List.of(
          List.of("ann", "buy", new BigDecimal("2.56"), List.of("a", "ü")),
          Arrays.asList("ann", "buy", null, List.of()));

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "JSON, null",
    "CSV, deflate",
    "AVRO, snappy",
    "PROTOBUF, zstandard",
    "PLUG_IN, bzip2"
  })
  void aTableOfAnyFormatReadsAContainerFile(Format format, String codec) throws IOException {
    avroFile(folder.resolve("part-0"), codec, SCHEMA, ROW, EMPTY_ROW);
    avroFile(folder.resolve("part-1"), codec, schema(field("guessed", "'null'")));

    assertThat(DecodedFiles.read(folder, Tables.of("t", format, Map.of(), COLUMNS)))
        .isEqualTo(CELLS);
  }

  @ParameterizedTest
  @ValueSource(strings = {"jsonl", "csv", "parquet", "avro"})
  void everyKindOfFileIsSentAsItsProducerWouldHaveSentIt(String kind) throws Exception {
    EventTable table = Tables.of("t", Format.AVRO, Map.of("avro.schema", SCHEMA), COLUMNS);
    Path file = write(kind);
    RecordEncoder encoder = new RecordEncoder(table, getClass().getClassLoader());
    List<byte[]> sent = new ArrayList<>();

    try (RecordFiles records = RecordFiles.open(Location.of(file), table)) {
      records.forEachRemaining(row -> sent.add(encoder.encode(row).value()));
    }

    assertThat(DecodedFiles.read(file, table)).isEqualTo(CELLS);
    assertThat(sent)
        .containsExactly(Producers.avro(SCHEMA, ROW), Producers.avro(SCHEMA, EMPTY_ROW));
  }

  @ParameterizedTest
  @ValueSource(strings = {"jsonl", "csv", "parquet", "avro"})
  void aMetadataColumnIsTheFieldOfItsNameAndAPositionIsOptional(String kind) throws Exception {
    EventTable table =
        Tables.of(
            "t",
            Format.AVRO,
            Map.of(),
            new EventTable.Field("city", ValueType.STRING, Metadata.KEY),
            new EventTable.Field("at", ValueType.BIGINT, Metadata.OFFSET));

    assertThat(DecodedFiles.read(write(kind), table))
        .first()
        .isEqualTo(Arrays.asList("ann", "buy", "Köln", null));
  }

  @Test
  void labelsAndImportsKeepTheSchemasTypes() throws IOException {
    InputTable table =
        InputTable.open(
            Location.of(avroFile(folder.resolve("labels.avro"), "null", SCHEMA, ROW)),
            CsvOptions.DEFAULTS);
    List<Object> values = new ArrayList<>();

    table.forEach(
        row -> table.columns().forEach(column -> values.add(InputTable.value(column, row))));

    assertThat(table.columns())
        .map(Column::type)
        .map(Object::toString)
        .containsExactly(
            "STRING", "STRING", "TIMESTAMP_LTZ(3)", "DECIMAL(6, 2)", "ARRAY<STRING>", "STRING");
    assertThat(values)
        .containsExactly(
            "ann",
            "buy",
            Instant.ofEpochSecond(1710000000),
            new BigDecimal("2.56"),
            List.of("a", "ü"),
            "Köln");
  }

  @Test
  void anOddValueInAnUndeclaredColumnRejectsNothing() throws IOException {
    String schema =
        schema(
            EVENT_FIELDS,
            field("until", "{'type':'long','logicalType':'timestamp-millis'}"),
            field("ratio", "'double'"));
    Path file =
        avroFile(
            folder.resolve("a.avro"),
            "null",
            schema,
            EVENT + ",'until':" + Long.MAX_VALUE + ",'ratio':1e999");

    assertThat(DecodedFiles.read(file, Tables.of("t", Format.JSON, Map.of())))
        .containsExactly(List.of("ann", "buy"));
  }

  @Test
  void aPathLeadsIntoAUnionOfRecords() throws IOException {
    String branch = "{'type':'record','name':'%s','fields':[{'name':'%s','type':'int'}]}";
    String schema =
        schema(
            EVENT_FIELDS,
            field(
                "what",
                "["
                    + branch.formatted("Click", "x")
                    + ","
                    + branch.formatted("Order", "total")
                    + "]"));
    Path file =
        avroFile(
            folder.resolve("a.avro"),
            "null",
            schema,
            EVENT + ",'what':{'Click':{'x':1}}",
            EVENT + ",'what':{'Order':{'total':9}}");

    assertThat(
            DecodedFiles.read(
                file,
                Tables.of(
                    "t",
                    Format.JSON,
                    Map.of(),
                    new EventTable.Field("total", ValueType.INT, "what.total"))))
        .containsExactly(Arrays.asList("ann", "buy", null), List.of("ann", "buy", 9));
  }

  @Test
  void aRowThatIsTooLargeIsRejectedAndTheRestOfItsBlockIsRead() throws IOException {
    Schema schema = new Schema.Parser().parse(schema(EVENT_FIELDS, field("x", "'string'")));
    Path file = folder.resolve("big.avro");
    try (DataFileWriter<Object> out = new DataFileWriter<>(new GenericDatumWriter<>(schema))) {
      out.setSyncInterval(1 << 23).create(schema, file.toFile());
      for (String text : List.of("a", "b".repeat(5_000_000), "c")) {
        out.append(Producers.datum(schema, EVENT + ",'x':'" + text + "'"));
      }
    }
    EventTable table = Tables.of("t", Format.JSON, Map.of(), column("x", ValueType.STRING));

    try (RecordFiles records = RecordFiles.open(Location.of(file), table)) {
      assertThat(DecodedFiles.decode(records.next(), table)).isEqualTo(List.of("ann", "buy", "a"));
      assertThat(records.next().fault()).startsWith("too_large");
      assertThat(DecodedFiles.decode(records.next(), table)).isEqualTo(List.of("ann", "buy", "c"));
      assertThat(records.hasNext()).isFalse();
    }
  }

  @Test
  void aUnionOfNumbersKeepsEveryDigitAndADefaultIsNoId() throws IOException {
    Path file =
        avroFile(
            folder.resolve("a.avro"),
            "null",
            schema(
                EVENT_FIELDS,
                field("n", "['null','long','double']"),
                field("event_id", "'long','default':0")),
            EVENT + ",'n':{'long':9007199254740993},'event_id':0",
            EVENT + ",'n':{'double':2.0},'event_id':5");

    assertThat(
            DecodedFiles.read(
                file,
                Tables.of(
                    "t",
                    Format.JSON,
                    Map.of(),
                    column("n", ValueType.BIGINT),
                    column("event_id", ValueType.BIGINT))))
        .containsExactly(
            Arrays.asList("ann", "buy", 9007199254740993L, null), List.of("ann", "buy", 2L, 5L));
  }

  @Test
  void aFileInAvrosJsonEncodingIsReadWithTheTablesSchema() throws IOException {
    Path file = jsonLines(ROW, EMPTY_ROW);

    assertThat(
            DecodedFiles.read(
                file, Tables.of("t", Format.AVRO, Map.of("avro.schema", SCHEMA), COLUMNS)))
        .isEqualTo(CELLS);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'user_id':'ann','item':{'long':3},'counts':{'int':1},'tags':['a']",
        "'user_id':{'string':'ann'},'item':{'shop.Item':{'long':{'int':3}}},'counts':{'map':{'int':1}},'tags':{'array':[{'string':'a'}]}",
        "'item':{'Item':{'long':3}},'user_id':{'string':'ann'},'counts':{'int':1},'tags':['a']"
      })
  void withNoSchemaTheColumnsTellAUnionFromAnObject(String fields) throws IOException {
    EventTable table =
        Tables.of(
            "t",
            Format.AVRO_CONFLUENT,
            Map.of(),
            new EventTable.Field("n", ValueType.INT, "item.long"),
            column("counts", ValueType.map(ValueType.STRING, ValueType.INT)),
            COLUMNS[1]);

    assertThat(
            DecodedFiles.read(
                jsonLines(fields + ",'event_type':'buy','event_time':1710000000000"), table))
        .containsExactly(List.of("ann", "buy", 3, Map.of("int", 1), List.of("a")));
  }

  private Path jsonLines(String... rows) throws IOException {
    return Files.write(
        folder.resolve("dump.json"),
        Arrays.stream(rows).map(row -> "{" + row.replace('\'', '"') + "}").toList());
  }

  /** A file that ends just after its header or a block is a whole file with fewer rows. */
  @Test
  void aFileThatIsCutAnywhereElseIsRefused() throws IOException {
    Path file = folder.resolve("cut.avro");
    long header = Files.size(avroFile(file, "null", SCHEMA));
    long firstBlock = Files.size(avroFile(file, "null", SCHEMA, ROW));
    byte[] whole = Files.readAllBytes(avroFile(file, "null", SCHEMA, ROW, EMPTY_ROW));
    EventTable table = Tables.of("t", Format.JSON, Map.of());

    for (int length = (int) header - 20; length < whole.length; length++) {
      if (length != header && length != firstBlock) {
        Files.write(file, Arrays.copyOf(whole, length));
        assertThatThrownBy(() -> DecodedFiles.read(file, table), "%s bytes", length)
            .isInstanceOf(FootfallException.class)
            .hasMessageContaining("cut short");
      }
    }
  }

  private Path write(String kind) throws Exception {
    Path file = folder.resolve("events." + kind);
    String rows =
        """
        SELECT 'ann' AS user_id, 'buy' AS event_type, TIMESTAMPTZ '2024-03-09 16:00:00Z' AS event_time, *
        FROM (VALUES (2.56, ['a', 'ü'], 'Köln'), (NULL, [], 'Rom')) AS v(price, tags, city)""";
    if (kind.equals("avro")) {
      return avroFile(file, "deflate", SCHEMA, ROW, EMPTY_ROW);
    }
    try (java.sql.Connection duck = DriverManager.getConnection("jdbc:duckdb:");
        java.sql.Statement sql = duck.createStatement()) {
      sql.execute(
          "COPY (SELECT * %s FROM (%s)) TO '%s'"
              .formatted(kind.equals("csv") ? "REPLACE (to_json(tags) AS tags)" : "", rows, file));
    }
    return file;
  }
}
