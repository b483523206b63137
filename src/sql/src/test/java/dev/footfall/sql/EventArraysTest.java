package dev.footfall.sql;

import static dev.footfall.sql.TableTexts.compile;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.footfall.config.Settings;
import dev.footfall.event.Decoded;
import dev.footfall.event.EventRow;
import dev.footfall.event.EventRows;
import dev.footfall.event.RawRecord;
import dev.footfall.event.Reason;
import dev.footfall.event.Rejection;
import dev.footfall.format.EventDecoder;
import dev.footfall.format.RecordEncoder;
import dev.footfall.schema.EventTable;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class EventArraysTest {
  private static final ClassLoader CODE = EventArraysTest.class.getClassLoader();
  private static final String COLUMNS =
      "user_id STRING, event_type STRING, event_time TIMESTAMP_LTZ(3)";
  private static final String OPTIONS =
      "'events-in' = 'data.events', 'fields.user_id' = 'session', 'fields.event_type' = 'data.events.type',"
          + " 'fields.event_time' = 'data.events.ts', 'never-store' = 'data.events.ip', 'format' = ";
  private static final EventTable JSON = compile(COLUMNS, OPTIONS + "'json'");
  private static final String CLICK =
      "{\"ts\": 1710064800025, \"type\": \"clicks\", \"ip\": \"10.0.0.1\"}";
  private static final String CART = "{\"ts\": 1710064809025, \"type\": \"carts\", \"aid\": 1.50}";

  @ParameterizedTest
  @ValueSource(strings = {"json", "avro"})
  void eachElementIsAnEventWithTheFieldsThatTheyShare(String format) {
    EventTable table = compile(COLUMNS, OPTIONS + "'" + format + "'");
    RawRecord sent =
        new RecordEncoder(table, CODE)
            .encode(RawRecord.ofText(batch("[" + CLICK + ", " + CART + "]")));

    assertThat(sent.textRow()).isFalse();
    assertThat(decode(table, sent).rows())
        .extracting(EventRow::user, EventRow::type, EventRow::time)
        .containsExactly(tuple("1", "clicks", 1710064800025L), tuple("1", "carts", 1710064809025L));
  }

  @Test
  void anEventKeepsOnlyItsOwnUndeclaredFieldsAndTheSharedOnes() {
    assertThat(decode(batch("[" + CLICK + ", " + CART + "]")).rows())
        .extracting(EventRow::undeclared)
        .containsExactly(
            "{\"data\":{\"app\":\"é\"}}", "{\"data\":{\"events\":{\"aid\":1.50},\"app\":\"é\"}}");
  }

  @Test
  void oneObjectIsOneEventAndAnEmptyArrayIsNone() {
    assertThat(decode(batch(CLICK)).rows()).extracting(EventRow::type).containsExactly("clicks");
    assertThat(decode(batch("[]"))).isEqualTo(new EventRows(List.of()));
  }

  @ParameterizedTest
  @ValueSource(strings = {"event_id STRING", "event_id STRING METADATA FROM 'key'"})
  void anIdThatTheEventsWouldShareIsRefused(String id) {
    assertThatThrownBy(() -> compile(COLUMNS + ", " + id, OPTIONS + "'json'"))
        .hasMessageContaining("would have one event_id");
  }

  @Test
  void eachElementCanHaveAnId() {
    EventTable table =
        compile(
            COLUMNS + ", event_id BIGINT",
            OPTIONS + "'json', 'fields.event_id' = 'data.events.ts'");

    assertThat(decode(table, RawRecord.ofText(batch("[" + CLICK + ", " + CART + "]"))).rows())
        .extracting(EventRow::id)
        .containsExactly("1710064800025", "1710064809025");
  }

  @Test
  void theRecordItselfCanBeTheArray() {
    EventTable table = compile(COLUMNS, "'format' = 'json', 'events-in' = '$'");
    String event = "{\"user_id\": \"%s\", \"event_type\": \"pv\", \"event_time\": 1710064800}";

    assertThat(
            decode(
                    table,
                    RawRecord.ofText(
                        " [" + event.formatted("a") + "," + event.formatted("b") + "] "))
                .rows())
        .extracting(EventRow::user)
        .containsExactly("a", "b");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      [{"ts": 1710064800, "type": "a"}, {"ts": "soon", "type": "b"}] | wrong_type    | event 2 of 2: event_time:
      [{"ts": 9710064800, "type": "a"}]                              | future_time   | event 1 of 1: event_time:
      [null]                                                         | missing_value | event 1 of 1: event_time (from data.events.ts)
      null                                                           | missing_value | data.events, the array of events, is missing
      "[]"                                                           | wrong_type    | data.events is not an array
      []}} {"data": {"events": []                                    | malformed     | more follows
      [{"ts": 1                                                      | malformed     | not JSON
      """)
  void aWrongEventRejectsTheWholeRecord(String events, String reason, String detail) {
    Rejection rejection = (Rejection) decode(batch(events));

    assertThat(rejection.reason().code()).isEqualTo(reason);
    assertThat(rejection.detail()).startsWith(detail);
  }

  @Test
  void aRecordThatWouldGrowTooMuchIsRejected() {
    String most = String.join(",", Collections.nCopies(10_000, CLICK));

    assertThat(decode(batch("[" + most + "]")).rows()).hasSize(10_000);
    assertThat(((Rejection) decode(batch("[" + most + ",{}]"))).detail())
        .contains("more than 10000 events");
    assertThat(
            ((Rejection) decode(batch("[" + most + "], \"page\": \"" + "x".repeat(2_000) + "\"")))
                .reason())
        .isEqualTo(Reason.TOO_LARGE);
  }

  @Test
  void csvHasNoArrays() {
    assertThatThrownBy(() -> compile(COLUMNS, OPTIONS + "'csv'"))
        .hasMessageContaining("a format other than CSV");
  }

  private static String batch(String events) {
    return "{\"data\": {\"events\": " + events + ", \"app\": \"é\"}, \"session\": 1}";
  }

  private static Decoded decode(String record) {
    return decode(JSON, RawRecord.ofText(record));
  }

  private static Decoded decode(EventTable table, RawRecord record) {
    return new EventDecoder(table, Settings.DEFAULTS, CODE).decode(record, 1_800_000_000_000L);
  }
}
