package dev.footfall.file;

import static dev.footfall.format.Decoding.column;
import static dev.footfall.format.Producers.field;
import static dev.footfall.format.Producers.schema;
import static dev.footfall.format.Versions.CODE;
import static dev.footfall.format.Versions.NOW;
import static dev.footfall.format.Versions.bytes;
import static dev.footfall.format.Versions.record;
import static dev.footfall.format.Versions.summary;
import static dev.footfall.format.Versions.table;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.footfall.event.Envelope;
import dev.footfall.event.EventRow;
import dev.footfall.event.RawRecord;
import dev.footfall.format.DebeziumAvroTest;
import dev.footfall.format.Producers;
import dev.footfall.format.VersionEncoder;
import dev.footfall.format.Versions;
import dev.footfall.format.registry.StandInRegistry;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.EventTable.Format;
import dev.footfall.value.ValueType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class KeyedFilesTest {
  private static final Map<String, String> DUMPS =
      Map.of(
          "dump.jsonl", "{'total':'1500','id':7,'note':'x'}\n{'id':8,'total':null}\n",
          "dump.csv", "total,id\n1500,7\n,8\n");

  @TempDir Path folder;

  @ParameterizedTest
  @EnumSource(names = {"JSON", "CSV", "AVRO", "DEBEZIUM_JSON", "CANAL_JSON"})
  void anyKindOfDumpSuitsAnyFormatAndIsSentInThatFormat(Format format) throws IOException {
    EventTable table = table(format, Map.of(), column("total", ValueType.decimal(10, 2)));
    String schema = schema(field("id", "'long'"), field("total", "['null','double']"));
    List<Path> files = new ArrayList<>();
    files.add(
        Producers.avroFile(
            folder.resolve("dump.avro"),
            "null",
            schema,
            "'id':7,'total':{'double':1500}",
            "'id':8,'total':null"));
    for (Map.Entry<String, String> dump : DUMPS.entrySet()) {
      files.add(Files.write(folder.resolve(dump.getKey()), bytes(dump.getValue())));
    }

    String timing = format.changeLog() ? "FINAL" : "ARRIVAL";
    for (Path file : files) {
      assertThat(readAndSend(file, table))
          .as(file.toString())
          .containsExactly(
              "+7 at 0 " + timing + " [7, 1500.00]", "+8 at 0 " + timing + " [8, null]");
    }
  }

  @Test
  void changeLogIsReadFromJsonLines() throws IOException {
    Path file =
        write(
            """
            {'after':{'id':7,'doc':'{\\'n\\':1}'},'source':{'ts_ms':5},'op':'c'}
            {'schema':{'type':'struct'},'payload':{'before':{'id':7},'source':{'ts_ms':6},'op':'d'}}
            null
            """);
    EventTable table =
        table(Format.DEBEZIUM_JSON, Map.of(), new EventTable.Field("n", ValueType.INT, "doc.n"));

    assertThat(readAndSend(file, table))
        .containsExactly("+7 at 5 FINAL [7, 1]", "-7 at 6 FINAL [7, null]");
  }

  @Test
  void changeLogIsReadFromAnAvroContainer() throws IOException {
    Path file =
        Producers.avroFile(
            folder.resolve("log.avro"),
            "null",
            DebeziumAvroTest.ENVELOPE,
            DebeziumAvroTest.INSERTION);
    try (StandInRegistry registry = new StandInRegistry()) {
      registry.register("t-value", DebeziumAvroTest.ENVELOPE);

      assertThat(readAndSend(file, DebeziumAvroTest.orders(registry.url())))
          .containsExactly("+7 at 500 FINAL " + DebeziumAvroTest.CELLS);
    }
  }

  @Test
  void misspelledColumnIsFoundInAChangesRow() throws IOException {
    Path file = write("{'after':{'id':7,'unitPrice':1},'source':{'ts_ms':5},'op':'c'}\n");
    EventTable table = table(Format.DEBEZIUM_JSON, Map.of(), column("unit_price", ValueType.INT));

    assertThatThrownBy(() -> RecordFiles.check(Location.of(file), table))
        .hasMessageContaining("'fields.unit_price' = 'unitPrice'");
  }

  private Path write(String lines) throws IOException {
    return Files.write(folder.resolve("log.jsonl"), bytes(lines));
  }

  /** Returns the file's versions, which must be the same after they have been sent to Kafka. */
  private static List<String> readAndSend(Path file, EventTable table) {
    Versions versions = new Versions(table);
    VersionEncoder encoder = new VersionEncoder(table, CODE);
    List<String> read = new ArrayList<>();
    List<String> sent = new ArrayList<>();
    assertThat(RecordFiles.check(Location.of(file), table)).isEmpty();
    try (RecordFiles records = RecordFiles.open(Location.of(file), table)) {
      while (records.hasNext()) {
        RawRecord record = records.next();
        versions.rows(record).forEach(row -> read.add(text(row)));
        for (RawRecord written : encoder.encode(record, versions.rows(record))) {
          byte[] key = written.envelope().key();
          assertThat(written.textRow()).isFalse();
          assertThat(new String(key, UTF_8)).contains(versions.row(written).user());
          sent.add(
              text(versions.row(written.withEnvelope(new Envelope(key, List.of(), NOW, null)))));
        }
      }
    }
    assertThat(sent).isEqualTo(read);
    return read;
  }

  private static String text(EventRow row) {
    return summary(row) + " " + Arrays.toString(row.cells());
  }
}
