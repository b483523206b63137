package dev.footfall.file;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.footfall.config.Settings;
import dev.footfall.event.Decoded;
import dev.footfall.event.EventRow;
import dev.footfall.event.Limits;
import dev.footfall.event.RawRecord;
import dev.footfall.event.Rejection;
import dev.footfall.event.Tables;
import dev.footfall.format.EventDecoder;
import dev.footfall.schema.EventTable;
import dev.footfall.value.ValueType;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RecordFilesTest {
  private static final EventTable CSV = Tables.of("t", EventTable.Format.CSV, Map.of());
  private static final String HEADER = "user_id,event_type,event_time\n";

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(
      strings = {
        HEADER + "é,pv,1710028740\n\"b,c\",buy,1710028741",
        "\ufeffUser ID ; EVENT_TYPE;event_time\r\né;pv;1710028740\r\n;;\r\n\r\nb,c;buy;1710028741\r\n",
        "Sales, March\r\revent_time\tx\tevent_type\tuser_id\r1710028740\t\tpv\té\r1710028741\t\tbuy\tb,c",
        HEADER + "é, pv, 1710028740\n" + HEADER + " \"b,c\" ,\"buy\",1710028741,\n"
      })
  void readsCsvAsSpreadsheetsSaveIt(String content) throws IOException {
    assertThat(read(write(content), CSV)).containsExactly("é pv", "b,c buy");
  }

  @Test
  void losesOnlyTheLineOfAnUnclosedQuote() throws IOException {
    Path file =
        write(HEADER + "\"a,pv,1710028740\nb,pv,1710028740\n\"c\nd\",pv,1710028740\ne,pv\n");
    assertThat(read(file, CSV))
        .containsExactly("malformed a.csv:2", "b pv", "c\nd pv", "too_few_cells a.csv:6");
  }

  @Test
  void marksAnOversizedLineAndGoesOn() throws IOException {
    Path file = write(HEADER + "x".repeat(2 * Limits.RECORD_BYTES) + "\nb,pv,1710028740");
    assertThat(read(file, CSV)).containsExactly("too_large a.csv:2", "b pv");
  }

  @Test
  void readsAFolderInOrderWithOrWithoutUndeclaredHeaders() throws IOException {
    write("a;pv;1710028740\n");
    Files.writeString(folder.resolve("_SUCCESS"), "done");
    try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(folder.resolve("b.gz")))) {
      out.write((HEADER + "b,pv,1710028740\n").getBytes(UTF_8));
    }
    EventTable headless = Tables.of("t", EventTable.Format.CSV, Map.of("csv.header", "false"));
    assertThat(read(folder, headless)).containsExactly("a pv", "b pv");
  }

  @Test
  void readsJoinedGzipFilesWithPaddingAfterThem() throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    for (String part : List.of(HEADER + "a,pv,1710028740\n", "b,pv,1710028740\n")) {
      try (OutputStream out = new GZIPOutputStream(bytes)) {
        out.write(part.getBytes(UTF_8));
      }
    }
    bytes.write(new byte[512]);
    assertThat(read(Files.write(folder.resolve("joined.gz"), bytes.toByteArray()), CSV))
        .containsExactly("a pv", "b pv");
  }

  @Test
  void namesWhatMakesAFileUnusable() throws IOException {
    assertRefused(folder.resolve("absent"), "no file or folder");
    assertRefused(write("user_id,kind,event_time\n"), "has no column event_type");
    assertRefused(write("a,pv,1710028740\n"), "'csv.header' = 'false'");
    assertRefused(Files.writeString(folder.resolve("wide"), HEADER, UTF_16LE), "UTF-8");
  }

  @Test
  void rejectsAHeaderlessRowThatIsWiderThanUsual() throws IOException {
    EventTable headless = Tables.of("t", EventTable.Format.CSV, Map.of("csv.header", "false"));
    Path file =
        write(
            "a,pv,1710028740,1,299.00\nb,pv,1710028740,5\nc,pv,1710028740,6\nd,pv,1710028740,7,\n");
    assertThat(read(file, headless)).containsExactly("malformed a.csv:1", "b pv", "c pv", "d pv");
  }

  @Test
  void doesNotGuessAtADotInAWholeNumberBetweenSemicolons() throws IOException {
    EventTable.Field n = new EventTable.Field("n", ValueType.INT, "n");
    EventTable unstated = Tables.of("t", EventTable.Format.CSV, Map.of(), n);
    EventTable stated = Tables.of("t", EventTable.Format.CSV, Map.of("decimal-separator", ","), n);
    String rows = "n;user_id;event_type;event_time\n1.000;a;pv;1710028740\n7;b;pv;1710028740\n";
    assertThat(read(write(rows), unstated)).containsExactly("wrong_type a.csv:2", "b pv");
    assertThat(read(write(rows), stated)).containsExactly("a pv", "b pv");
    assertThat(read(write(rows.replace(';', ',')), unstated)).containsExactly("a pv", "b pv");
  }

  @Test
  void skipsNotesButNotDataWithLikeNames() throws IOException {
    Files.createDirectory(folder.resolve("licence-renewals"));
    for (String name :
        List.of("licence-renewals/2024.csv", "license_purchases.csv", "readme_clicks.csv")) {
      Files.writeString(folder.resolve(name), HEADER + "a,pv,1710028740");
    }
    for (String name : List.of("README", "Readme.txt", "LICENSE-MIT", "notes.md")) {
      Files.writeString(folder.resolve(name), "Some words");
    }
    assertThat(read(folder, CSV)).containsExactly("a pv", "a pv", "a pv");
  }

  @Test
  void refusesAFileInTheOtherFormatButNotOneWithBadRecords() throws IOException {
    EventTable json = Tables.of("t", EventTable.Format.JSON, Map.of());
    String object = "{\"user_id\":\"a\",\"event_type\":\"pv\",\"event_time\":1710028740}\n";
    Path unnamed = Files.writeString(folder.resolve("events"), "a;pv;1710028740\n");
    assertThatThrownBy(() -> RecordFiles.check(Location.of(unnamed), json))
        .hasMessageContaining("Set 'format' = 'csv'");
    assertThatThrownBy(() -> RecordFiles.check(Location.of(write("Sales\n" + HEADER)), json))
        .hasMessageContaining("Set 'format' = 'csv'");
    assertRefused(write(object), "Set 'format' = 'json'");
    assertThat(read(write("a,b,c\n" + object), json)).containsExactly("malformed a.csv:1", "a pv");
  }

  private static void assertRefused(Path input, String message) {
    assertThatThrownBy(() -> RecordFiles.check(Location.of(input), CSV))
        .hasMessageContaining(message);
  }

  private Path write(String content) throws IOException {
    return Files.writeString(folder.resolve("a.csv"), content);
  }

  private static List<String> read(Path input, EventTable table) {
    var decoder = new EventDecoder(table, Settings.DEFAULTS, ClassLoader.getSystemClassLoader());
    List<String> outcomes = new ArrayList<>();
    try (RecordFiles files = RecordFiles.open(Location.of(input), table)) {
      while (files.hasNext()) {
        RawRecord record = files.next();
        Decoded decoded = decoder.decode(record, Long.MAX_VALUE);
        outcomes.add(
            decoded instanceof EventRow row
                ? row.user() + " " + row.type()
                : ((Rejection) decoded).reason().code() + " " + record.origin());
      }
      assertThat(files.bytesRead()).isEqualTo(files.totalBytes());
    }
    return outcomes;
  }
}
