package dev.footfall.format;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.footfall.config.Settings;
import dev.footfall.event.Decoded;
import dev.footfall.event.EventRow;
import dev.footfall.event.RawRecord;
import dev.footfall.event.Rejection;
import dev.footfall.event.Tables;
import dev.footfall.event.text.EventOptions;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.EventTable.Field;
import dev.footfall.value.ValueType;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class EventDecoderTest {
  private static final long ARRIVAL = Instant.parse("2025-01-01T00:00:00Z").toEpochMilli();
  private static final Map<String, ValueType> TYPES =
      Map.of(
          "int", ValueType.INT,
          "long", ValueType.BIGINT,
          "double", ValueType.DOUBLE,
          "money", ValueType.decimal(5, 2),
          "text", ValueType.STRING);

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          1710028740                        | 2024-03-09T23:59:00Z
          "1710028740.25"                   | 2024-03-09T23:59:00.250Z
          1710028740123                     | 2024-03-09T23:59:00.123Z
          "2024-03-10 07:59:00"             | 2024-03-09T23:59:00Z
          "2024-03-10T07:59:00.123999Z"     | 2024-03-10T07:59:00.123Z
          "2024-03-10T07:59:00-03:30"       | 2024-03-10T11:29:00Z
          "2024-03-10 07:59:00 UTC"         | 2024-03-10T07:59:00Z
          "2024-03-10 07:59 UTC"            | 2024-03-10T07:59:00Z
          "2024-03-10 07:59:00 +0100"       | 2024-03-10T06:59:00Z
          "2024-03-10 07:59:00+01"          | 2024-03-10T06:59:00Z
          "20240310T075900Z"                | 2024-03-10T07:59:00Z
          "2024/3/10 7:59"                  | 2024-03-09T23:59:00Z
          "2024-03-10"                      | 2024-03-09T16:00:00Z
          "2025-01-01T00:05:00Z"            | 2025-01-01T00:05:00Z
          "2025-01-01T00:05:00.001Z"        | future_time
          20240310                          | implausible_time
          202403101030                      | wrong_type
          "202403101030.0"                  | wrong_type
          20240310103000                    | wrong_type
          202413101030                      | 1976-05-31T17:51:41.030Z
          "0001-01-01T00:00:00"             | implausible_time
          "2024-02-30 00:00:00"             | wrong_type
          "01/02/2024"                      | wrong_type
          "1.71003E+12"                     | wrong_type
          1e999999999                       | wrong_type
          null                              | missing_value
          """)
  void readsTimes(String written, String expected) {
    assertThat(cell(decode(table(), event(written, "")), 2)).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          int    | "7"                  | 7
          int    | 7.0                  | 7
          int    | 7.5                  | wrong_type
          int    | 2147483648           | wrong_type
          long   | 9223372036854775807  | 9223372036854775807
          long   | 9223372036854775808  | wrong_type
          long   | 1e999999999          | wrong_type
          long   | 1e-999999999         | wrong_type
          double | "1,234.5"            | 1234.5
          double | "1,234"              | wrong_type
          double | "1 234,567"          | wrong_type
          double | "1'234,567"          | wrong_type
          double | "1 234 567.5"        | 1234567.5
          double | "1d"                 | wrong_type
          double | 1e999                | wrong_type
          money  | 19.995               | 20.00
          money  | 999.995              | wrong_type
          money  | 1e-999999999         | 0.00
          money  | ""                   | null
          text   | 1.50                 | 1.50
          text   | 21038074595953877240 | 21038074595953877240
          text   | {"a": [1]}           | {"a": [1]}
          text   | "\\ud800"            | malformed
          """)
  void readsValues(String type, String written, String expected) {
    EventTable table = table(new Field("x", TYPES.getOrDefault(type, ValueType.BOOLEAN), "x"));
    assertThat(cell(decode(table, event("1710028740", ",\"X\":" + written)), 3))
        .isEqualTo(expected);
  }

  @Test
  void readsCollections() {
    ValueType item = ValueType.row(List.of("id", "n"), List.of(ValueType.STRING, ValueType.INT));
    EventTable table =
        table(new Field("x", ValueType.map(ValueType.INT, ValueType.array(item)), "x"));
    var row = (EventRow) decode(table, event("1710028740", ",\"x\":{\"1\":[{\"ID\":5,\"z\":0}]}"));
    assertThat(row.cells()[3]).isEqualTo(Map.of(1, List.of(Arrays.asList("5", null))));
  }

  @Test
  void keepsTheFieldsThatNoColumnReads() {
    EventTable table = table(new Field("n", ValueType.INT, "p.n"));
    String more = ",\"p\":{\"n\":3,\"price\": 1.50 ,\"s\":\"é\"},\"ok\":true,\"z\":7";
    var row = (EventRow) decode(table, event("1710028740", more));
    assertThat(row.undeclared())
        .isEqualTo("{\"p\":{\"price\":1.50,\"s\":\"é\"},\"ok\":true,\"z\":7}");
  }

  @Test
  void rejectsBrokenAndOversizedRecords() {
    String good = event("1710028740", "");
    String deep = event("1710028740", ",\"x\":" + "[".repeat(64) + "]".repeat(64));
    byte[] latin = good.replace("pv", "é").getBytes(ISO_8859_1);
    assertThat(cell(decode(table(), good.substring(0, 20)), 0)).isEqualTo("malformed");
    assertThat(cell(decode(table(), good + good), 0)).isEqualTo("malformed");
    assertThat(cell(decoder(table()).decode(RawRecord.of(latin), ARRIVAL), 0))
        .isEqualTo("malformed");
    assertThat(cell(decoder(table()).decode(RawRecord.of(null), ARRIVAL), 0))
        .isEqualTo("tombstone");
    assertThat(cell(decode(table(), deep), 0)).isEqualTo("too_large");
    assertThat(cell(decode(table(), good.replace("u1", "é".repeat(513))), 0))
        .isEqualTo("too_large");
  }

  @Test
  void followsTheParsingOptions() {
    Map<String, String> options =
        Map.of("event-time.format", "d/M/yyyy H:mm", "decimal-separator", ",");
    EventTable table =
        Tables.of("t", EventTable.Format.CSV, options, new Field("x", ValueType.DOUBLE, "x"));
    var row = (EventRow) decode(table, "u1,pv,01/02/2024 9:30,\"1.234,5\"\r\n");
    assertThat(row.cells()).endsWith(Instant.parse("2024-02-01T01:30:00Z"), 1234.5);
  }

  @Test
  void refusesATimeFormatThatCannotTellMorningFromEvening() {
    EventTable table =
        Tables.of("t", EventTable.Format.CSV, Map.of("event-time.format", "yyyy-MM-dd hh:mm"));
    assertThatThrownBy(() -> EventOptions.check(table)).hasMessageContaining("hour of the day");
  }

  @ParameterizedTest
  @ValueSource(strings = {"1.51154E+12,pv,1710028740,e", "u,pv,1710028740,\"2,1E+18\""})
  void rejectsIdsThatASpreadsheetShortened(String record) {
    EventTable table =
        Tables.of(
            "t",
            EventTable.Format.CSV,
            Map.of(),
            new Field("event_id", ValueType.STRING, "event_id"));
    assertThat(((Rejection) decode(table, record)).detail()).contains("_id: ", "has lost digits");
  }

  @Test
  void otherTimeColumnsMayFollowTheStatedPattern() {
    Field day = new Field("day", ValueType.of(ValueType.Kind.DATE), "day");
    Field paid = new Field("paid", ValueType.INSTANT, "paid");
    EventTable table =
        Tables.of(
            "t", EventTable.Format.CSV, Map.of("event-time.format", "d/M/yyyy[ H:mm]"), day, paid);
    assertThat(((EventRow) decode(table, "u,pv,1/2/2024 9:30,3/4/2024,1710028740")).cells())
        .endsWith(LocalDate.of(2024, 4, 3), Instant.parse("2024-03-09T23:59:00Z"));
    assertThat(((Rejection) decode(table, "u,pv,1/2/2024 9:30,,20240310103000")).detail())
        .contains("paid: ", "does not follow");
    assertThat(
            ((Rejection) decode(table(day), event("1710028740", ",\"day\":\"3/4/2024\""))).detail())
        .contains("TO_DATE")
        .doesNotContain("event-time.format");
  }

  @Test
  void namesThePatternOfCalendarDigits() {
    assertThat(((Rejection) decode(table(), event("202403101030", ""))).detail())
        .contains("'event-time.format' to 'yyyyMMddHHmm'");
  }

  private static String event(String time, String more) {
    return "{\"user_id\":\"u1\",\"event_type\":\"pv\",\"event_time\":" + time + more + "}";
  }

  private static EventTable table(Field... more) {
    return Tables.of("t", EventTable.Format.JSON, Map.of(), more);
  }

  private static EventDecoder decoder(EventTable table) {
    return new EventDecoder(table, Settings.DEFAULTS, ClassLoader.getSystemClassLoader());
  }

  private static Decoded decode(EventTable table, String record) {
    return decoder(table).decode(RawRecord.of(record.getBytes(UTF_8)), ARRIVAL);
  }

  private static String cell(Decoded decoded, int index) {
    return decoded instanceof EventRow row
        ? String.valueOf(row.cells()[index])
        : ((Rejection) decoded).reason().code();
  }
}
