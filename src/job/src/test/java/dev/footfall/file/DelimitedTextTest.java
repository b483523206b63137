package dev.footfall.file;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.univocity.parsers.csv.CsvWriter;
import com.univocity.parsers.csv.CsvWriterSettings;
import dev.footfall.event.RawRecord;
import dev.footfall.event.Tables;
import dev.footfall.event.text.CsvOptions;
import dev.footfall.event.text.EventOptions;
import dev.footfall.schema.EventTable;
import dev.footfall.value.ValueType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests the quotes, escapes and delimiters of the programs that write delimited text. */
class DelimitedTextTest {
  private static final String HEADER = "user_id,event_type,event_time,title\n";
  private static final String START = "u,pv,1710028740,";
  private static final Map<String, String> ESCAPED = Map.of("csv.escape-character", "\\");
  private static final Map<String, String> UNQUOTED = Map.of("csv.disable-quote-character", "true");

  private static final String BARE_QUOTES =
      HEADER
          + "a,pv,1710028740,\"wool socks\nb,pv,1710028741,kettle\nc,pv,1710028742,tablet 10\"\n";

  @TempDir Path folder;

  /** pandas writes a missing value so when it quotes every cell. Labels follow the same rule. */
  @Test
  void anEmptyCellIsNullEvenInQuotes() throws IOException {
    List<String> cells = Arrays.asList("u", "pv", null);

    assertThat(read(HEADER + START + "\"\"", Map.of())).containsExactly(cells);
    assertThat(fromKafka(START + "\"\"", Map.of())).isEqualTo(cells);
  }

  /** Spark writes CSV with this library and these settings. */
  @Test
  void sparksTextIsReadExactlyWithItsOptionAndNeverMisreadWithoutIt() throws IOException {
    CsvWriterSettings settings = new CsvWriterSettings();
    settings.getFormat().setQuoteEscape('\\');
    settings.getFormat().setCharToEscapeQuoteEscaping('\\');
    settings.setQuoteEscapingEnabled(true);
    Random random = new Random(16);
    List<Object> expected = new ArrayList<>();
    StringBuilder file = new StringBuilder(HEADER);
    for (int i = 0; i < 500; i++) {
      StringBuilder title = new StringBuilder();
      random.ints(1 + random.nextInt(6), 0, 5).forEach(c -> title.append("\"\",né".charAt(c)));
      String row = new CsvWriter(settings).writeRowToString("u", "pv", 1710028740, title);
      List<String> cells = List.of("u", "pv", title.toString());
      expected.add(cells);
      file.append(row).append('\n');
      assertThat(fromKafka(row, ESCAPED)).isEqualTo(cells);
      assertThat(fromKafka(row, Map.of()))
          .as(row)
          .satisfiesAnyOf(
              read -> assertThat(read).isEqualTo(cells),
              read -> assertThat(read).asString().endsWith("set 'csv.escape-character' = '\\'"));
    }

    assertThat(read(file.toString(), ESCAPED)).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(strings = {"\"10\\\" tablet\"", "\"a \\\"b\\\" c, d\"", "\"10\\\"\"", "\"a\\\",b\""})
  void aBackslashBeforeAQuoteNamesItsOption(String cell) throws IOException {
    assertThat(read(HEADER + START + cell + "\n" + START + "\"x\"", Map.of()))
        .satisfiesExactly(
            first -> assertThat(first).asString().contains("backslash", "csv.escape-character"),
            second -> assertThat(second).isEqualTo(List.of("u", "pv", "x")));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          csv.header           | true | "C:\\dir\\"    | C:\\dir\\
          csv.header           | true | "Lux" lamp     | "Lux" lamp
          csv.header           | true | 10" tablet     | 10" tablet
          csv.escape-character | \\   | C:\\temp\\new  | C:\\temp\\new
          csv.escape-character | \\   | "a\\\\, \\"b"  | a\\, "b
          csv.escape-character | \\   | a\\,b          | a,b
          csv.escape-character | "    | "a""b"         | a"b
          csv.quote-character  | '    | 'it''s, "so"'  | it's, "so"
          """)
  void aCellIsTheSameInAFileAndOnKafka(String option, String value, String cell, String title)
      throws IOException {
    Map<String, String> options = Map.of(option, value);

    assertThat(read(HEADER + START + cell, options)).containsExactly(List.of("u", "pv", title));
    assertThat(fromKafka(START + cell, options)).isEqualTo(List.of("u", "pv", title));
  }

  @ParameterizedTest
  @ValueSource(strings = {"\"10\" tablet\"", "\"a \"b\" c\"", "\"a, \"b\" c, d\"", "\"open"})
  void wrongQuotesAreRejectedRatherThanKept(String cell) throws IOException {
    assertThat(read(HEADER + START + cell, Map.of()))
        .singleElement()
        .asString()
        .contains("csv.disable-quote-character");
  }

  @ParameterizedTest
  @ValueSource(chars = {'\t', ',', '|', '\1'})
  void aQuoteThatWouldHideRowsStopsTheFileUntilQuotingIsStated(char delimiter) throws IOException {
    String text = BARE_QUOTES.replace(',', delimiter);

    assertThatThrownBy(() -> read(text, Map.of()))
        .hasMessageContainingAll("a.csv:2", "line 4", "'csv.disable-quote-character' = 'true'");
    assertThatThrownBy(() -> RecordFiles.checkQuotes(Location.of(folder), table(Map.of())))
        .hasMessageContaining("a.csv:2");
    assertThatThrownBy(() -> InputTable.open(Location.of(folder), CsvOptions.DEFAULTS))
        .hasMessageContaining("--csv-option 'csv.disable-quote-character=true'");
    assertThat(read(text, UNQUOTED))
        .containsExactly(
            List.of("a", "pv", "\"wool socks"),
            List.of("b", "pv", "kettle"),
            List.of("c", "pv", "tablet 10\""));
    assertThat(read(text, Map.of("csv.quote-character", "\""))).hasSize(1);
  }

  @Test
  void sparkLeavesTheBackslashesOfAnUnquotedCellAlone() throws IOException {
    assertThat(read(HEADER + "\\\\nas\\new,C:\\temp\\,1710028740,x", ESCAPED))
        .containsExactly(List.of("\\\\nas\\new", "C:\\temp\\", "x"));
  }

  @Test
  void aBackslashThatWouldHideRowsNamesItsOption() throws IOException {
    String first = HEADER + START + "\"5\\\"\"\n" + START;

    assertThatThrownBy(() -> read(first + "6\"", Map.of()))
        .hasMessageContaining("csv.escape-character");
    assertThat(read(first + "\",5\"", Map.of()))
        .satisfiesExactly(
            one -> assertThat(one).asString().contains("csv.escape-character"),
            next -> assertThat(next).isEqualTo(List.of("u", "pv", ",5")));
  }

  @Test
  void aLineBreakInTheMiddleOfATabbedRowIsStillOneCell() throws IOException {
    String text = "user_id,event_type,title,event_time,x\nu,pv,\"a\nb\",1710028740,y";

    assertThat(read(text.replace(',', '\t'), Map.of())).containsExactly(List.of("u", "pv", "a\nb"));
  }

  @Test
  void anAddressWithAsManyCommasAsARowIsStillOneCell() throws IOException {
    String address = "Flat 2\n14, Mill Lane, Ely, England";

    assertThat(read(HEADER + START + '"' + address + '"', Map.of()))
        .containsExactly(List.of("u", "pv", address));
  }

  @Test
  void readsWhatMysqlAndPostgresWriteWithTabs() throws IOException {
    Map<String, String> options =
        Map.of(
            "csv.disable-quote-character", "true",
            "csv.escape-character", "\\",
            "csv.null-literal", "\\N");
    String start = START.replace(',', '\t');
    String text =
        String.join(
            "\n" + start, HEADER.strip().replace(',', '\t'), "\"a\\tb\\nc, \\\\", "\\N", "d\\\ne");

    assertThat(read(text, options))
        .containsExactly(
            List.of("u", "pv", "\"a\tb\nc, \\"),
            Arrays.asList("u", "pv", null),
            List.of("u", "pv", "d\ne"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"\\u0001", "\1", ""})
  void readsHivesDelimiter(String option) throws IOException {
    Map<String, String> options =
        option.isEmpty()
            ? Map.of("csv.header", "false")
            : Map.of("csv.header", "false", "csv.field-delimiter", option);

    assertThat(read("u\1pv\0011710028740\1a, b, c, d", options))
        .containsExactly(List.of("u", "pv", "a, b, c, d"));
  }

  @Test
  void optionsThatContradictEachOtherAreRefused() {
    for (Map<String, String> options :
        List.of(
            Map.of("csv.quote-character", "'", "csv.disable-quote-character", "true"),
            Map.of("csv.escape-character", ";", "csv.field-delimiter", ";"),
            Map.of("csv.field-delimiter", "\\u0041"))) {
      assertThatThrownBy(() -> EventOptions.check(table(options)))
          .hasMessageContaining("cannot have");
    }
    assertThatThrownBy(() -> CsvOptions.ofCommandLine(Map.of("escape", "\\")))
        .hasMessageContaining("csv.escape-character");
  }

  private List<Object> read(String text, Map<String, String> options) throws IOException {
    return DecodedFiles.read(Files.writeString(folder.resolve("a.csv"), text), table(options));
  }

  private static Object fromKafka(String record, Map<String, String> options) {
    return DecodedFiles.decode(RawRecord.of(record.getBytes(UTF_8)), table(options));
  }

  private static EventTable table(Map<String, String> options) {
    return Tables.of(
        "t",
        EventTable.Format.CSV,
        options,
        new EventTable.Field("title", ValueType.STRING, "title"));
  }
}
