package dev.footfall.format;

import static dev.footfall.format.Decoding.column;
import static dev.footfall.format.Producers.schema;
import static dev.footfall.format.Versions.CODE;
import static dev.footfall.format.Versions.record;
import static dev.footfall.format.Versions.summary;
import static dev.footfall.format.Versions.table;
import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.event.Event;
import dev.footfall.event.EventRow;
import dev.footfall.event.text.EventOptions;
import dev.footfall.event.text.FormatOptions;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.EventTable.Format;
import dev.footfall.schema.StateNames;
import dev.footfall.value.ValueType;
import dev.footfall.value.ValueType.Kind;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The numbers are those of Debezium's manual, or were worked out by hand. */
class DebeziumValuesTest {
  private static final Map<String, ValueType> TYPES =
      Map.of(
          "DATE", ValueType.of(Kind.DATE),
          "TIME", ValueType.of(Kind.TIME, 3, 0),
          "TIMESTAMP(3)", ValueType.of(Kind.TIMESTAMP, 3, 0),
          "TIMESTAMP(6)", ValueType.of(Kind.TIMESTAMP, 6, 0),
          "INSTANT", ValueType.INSTANT,
          "DECIMAL", ValueType.decimal(10, 2),
          "BIGINT", ValueType.BIGINT,
          "DOUBLE", ValueType.DOUBLE,
          "BOOLEAN", ValueType.BOOLEAN,
          "ARRAY", ValueType.array(ValueType.of(Kind.DATE)));
  private static final String DECIMAL =
      "'name':'org.apache.kafka.connect.data.Decimal','parameters':{'scale':'2'}";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          DATE | 17702 | 2018-06-20
          DATE | -3653 | 1960-01-01
          DATE | '2018-06-20Z' | 2018-06-20
          DATE | 1529507596945104 | 2018-06-20
          TIME | 54796945104 | 15:13:16.945
          TIME | 54796945104000 | 15:13:16.945
          TIME | 0 | 00:00
          TIME | '15:13:16Z' | 15:13:16
          TIMESTAMP(3) | 1529507596945 | 2018-06-20T15:13:16.945
          TIMESTAMP(3) | 32503680000000 | 3000-01-01T00:00
          TIMESTAMP(3) | -315619200000 | 1960-01-01T00:00
          TIMESTAMP(6) | 1529507596945 | 2018-06-20T15:13:16.945
          TIMESTAMP(6) | 1529507596945104 | 2018-06-20T15:13:16.945104
          TIMESTAMP(6) | 1529507596945104000 | 2018-06-20T15:13:16.945104
          TIMESTAMP(6) | 31536000000000 | 1971-01-01T00:00
          TIMESTAMP(6) | 253402300799000 | 9999-12-31T23:59:59
          INSTANT | 1529507596945104 | 2018-06-20T07:13:16.945Z
          INSTANT | 1529507596 | 2018-06-20T15:13:16Z
          INSTANT | '2018-06-20T15:13:16.945104Z' | 2018-06-20T15:13:16.945Z
          DECIMAL | '100.50' | 100.50
          DECIMAL | 100.5 | 100.50
          DECIMAL | '150' | 150.00
          DECIMAL | '12345678' | 12345678.00
          DECIMAL | 'NAN' | null
          DECIMAL | {'scale':1,'value':'A+0='} | 100.50
          BIGINT | '1234' | 1234
          BOOLEAN | 1 | true
          BOOLEAN | 0 | false
          ARRAY | [17702] | [2018-06-20]
          ARRAY | '[17702]' | [2018-06-20]
          ARRAY | 'null' | null
          """)
  void valueWithNoSchemaIsReadByItsColumnsType(String type, String json, String expected) {
    assertReads(type, change(json), expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          DATE | io.debezium.time.Date | 17702 | 2018-06-20
          DATE | org.apache.kafka.connect.data.Date | 17702 | 2018-06-20
          TIME | io.debezium.time.Time | 60000000 | 16:40
          TIME | io.debezium.time.MicroTime | 60000000 | 00:01
          TIME | io.debezium.time.NanoTime | 60000000 | 00:00:00.060
          BIGINT | io.debezium.time.MicroTime | 90000000000 | 90000000000
          TIMESTAMP(3) | io.debezium.time.Timestamp | 1000000000 | 1970-01-12T13:46:40
          TIMESTAMP(3) | io.debezium.time.MicroTimestamp | 1000000000 | 1970-01-01T00:16:40
          TIMESTAMP(3) | io.debezium.time.NanoTimestamp | 1000000000 | 1970-01-01T00:00:01
          INSTANT | org.apache.kafka.connect.data.Timestamp | 1529507596945 | 2018-06-20T07:13:16.945Z
          INSTANT | io.debezium.time.IsoTimestamp | '2018-06-20T15:13:16Z' | 2018-06-20T07:13:16Z
          INSTANT | io.debezium.time.ZonedTimestamp | '2018-06-20T15:13:16Z' | 2018-06-20T15:13:16Z
          DECIMAL | io.debezium.data.VariableScaleDecimal | {'scale':1,'value':'A+0='} | 100.50
          DECIMAL | none | '1234' | 1234.00
          """)
  void valueIsReadByItsSchema(String type, String name, String json, String expected) {
    assertReads(type, enveloped("'name':'" + name + "'", json), expected);
  }

  @ParameterizedTest
  @CsvSource(
      quoteCharacter = '`',
      value = {"'J0I=',100.50", "'1234',-26588.24", "100.5,100.50"})
  void decimalTakesItsScaleFromTheSchema(String json, String expected) {
    assertReads("DECIMAL", enveloped(DECIMAL, json), expected);
  }

  @Test
  void schemaMayChangeFromOneRecordToTheNext() {
    Versions versions = new Versions(with("DECIMAL", Map.of()));
    String wider = DECIMAL.replace("'2'", "'3'");

    assertThat(Stream.of(DECIMAL, DECIMAL, wider, wider, DECIMAL))
        .extracting(schema -> versions.row(enveloped(schema, "'J0I='")).cells()[1].toString())
        .containsExactly("100.50", "100.50", "10.05", "10.05", "100.50");
    assertThat(versions.rejection(change("'J0I='"))).contains("base64");
  }

  @ParameterizedTest
  @CsvSource({"DECIMAL,J0I=", "DECIMAL,AA==", "DECIMAL,1234", "DOUBLE,12e4", "BIGINT,AYag"})
  void decimalInBase64WithNoSchemaIsRefused(String type, String text) {
    assertThat(new Versions(with(type, Map.of())).rejection(change("'" + text + "'")))
        .startsWith("wrong_type: v: ")
        .contains("decimal.handling.mode");
  }

  @Test
  void infinityIsNotTakenForBase64() {
    assertThat(new Versions(with("DOUBLE", Map.of())).rejection(change("'Infinity'")))
        .endsWith("is not a number");
  }

  @Test
  void tableMaySayThatDigitsAreNoBase64() {
    Versions versions = new Versions(with("DECIMAL", Map.of(FormatOptions.DECIMAL_MODE, "string")));

    assertThat(versions.row(change("'1234'")).cells()[1]).hasToString("1234.00");
    assertThat(versions.rejection(change("'J0I='"))).contains("base64");
  }

  @Test
  void timeOfDayWhoseUnitIsInDoubtIsRefused() {
    assertThat(new Versions(with("TIME", Map.of())).rejection(change("60000000")))
        .contains("milliseconds or microseconds");
  }

  @Test
  void databaseMayHaveAnotherZoneThanTheTable() {
    Versions versions = new Versions(with("INSTANT", Map.of(EventOptions.DATABASE_ZONE, "UTC")));
    String typed = enveloped("'name':'io.debezium.time.Timestamp'", "1529507596945");

    assertThat(List.of(change("1529507596945"), typed))
        .extracting(json -> versions.row(json).cells()[1].toString())
        .containsOnly("2018-06-20T15:13:16.945Z");
  }

  @Test
  void storedTimeIsReadAgainWhenTheDatabasesZoneIsCorrected() {
    EventTable before = with("INSTANT", Map.of());
    EventTable after = with("INSTANT", Map.of(EventOptions.DATABASE_ZONE, "UTC"));
    StoredDecoder decoder =
        new StoredDecoder(new StoredTable(before, true, true), after, Set.of(), CODE);

    assertThat(decoder.read(new Versions(before).stored(change("1529507596945"))).row().cells()[1])
        .hasToString("2018-06-20T15:13:16.945Z");
    assertThat(StateNames.parsing(after)).isNotEqualTo(StateNames.parsing(before));
  }

  @Test
  void pathLeadsIntoAJsonColumnAndSoDoesNeverStore() {
    EventTable table =
        table(
            Format.DEBEZIUM_JSON,
            Map.of("never-store", "v.mail"),
            new EventTable.Field("size", ValueType.INT, "v.size"));
    EventRow row =
        new Versions(table).row(change("'{\\'size\\': 4, \\'mail\\': \\'a@b\\', \\'n\\': 1}'"));

    assertThat(row.cells()).containsExactly(7L, 4);
    assertThat(row.undeclared()).isEqualTo("{\"v\":{\"n\":1}}");
  }

  @Test
  void columnOfWholeNumbersMayBecomeATime() {
    EventTable before = with("BIGINT", Map.of());
    Event stored = new Versions(before).stored(change("1529507596945104"));

    assertThat(reread(before, stored, "INSTANT").row().cells()[1])
        .hasToString("2018-06-20T07:13:16.945Z");
  }

  @Test
  void addedColumnLacksAValueThatTheLogLeftOut() {
    EventTable before = table(Format.DEBEZIUM_JSON, Map.of());
    Event stored = new Versions(before).stored(change("['__debezium_unavailable_value']"));
    StoredDecoder.Reread reread = reread(before, stored, "ARRAY");

    assertThat(reread.row().cells()).containsExactly(7L, null);
    assertThat(reread.lacking()).containsExactly("v");
  }

  /** The value must be the same if its column is only declared after the version was stored. */
  private static void assertReads(String type, String record, String expected) {
    EventTable before = table(Format.DEBEZIUM_JSON, Map.of());
    StoredDecoder.Reread later = reread(before, new Versions(before).stored(record), type);

    assertThat(String.valueOf(new Versions(with(type, Map.of())).row(record).cells()[1]))
        .isEqualTo(expected);
    assertThat(String.valueOf(later.row().cells()[1])).isEqualTo(expected);
    assertThat(later.lacking()).isEmpty();
    assertThat(summary(later.row())).isEqualTo("+7 at 500 FINAL");
  }

  private static StoredDecoder.Reread reread(EventTable before, Event stored, String type) {
    return new StoredDecoder(
            new StoredTable(before, true, true), with(type, Map.of()), Set.of(), CODE)
        .read(stored);
  }

  private static EventTable with(String type, Map<String, String> options) {
    return table(Format.DEBEZIUM_JSON, options, column("v", TYPES.get(type)));
  }

  private static String change(String value) {
    return "{'before':null,'after':{'id':7,'v':%s},'source':{'ts_ms':500},'op':'c'}"
        .formatted(value);
  }

  private static String enveloped(String schema, String value) {
    return "{'schema':{'type':'struct','fields':[{'type':'struct','field':'after','fields':[{%s,'field':'v'}]}]},'payload':%s}"
        .formatted(schema, change(value));
  }
}
