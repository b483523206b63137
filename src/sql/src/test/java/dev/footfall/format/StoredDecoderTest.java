package dev.footfall.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.footfall.config.Settings;
import dev.footfall.event.Event;
import dev.footfall.event.EventRow;
import dev.footfall.event.Position;
import dev.footfall.event.RawRecord;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.SourceChange;
import dev.footfall.sql.AdHocDefinitions;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each test stores a record under one version of a table, and reads it back under another. */
class StoredDecoderTest {
  private static final ClassLoader CODE = StoredDecoderTest.class.getClassLoader();
  private static final long ARRIVAL = Instant.parse("2025-01-01T00:00:00Z").toEpochMilli();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      x INT                        | x STRING                     | "01234"                   | 01234                | false
      x DECIMAL(10, 0)             | x DECIMAL(10, 2)             | 9.99                      | 9.99                 | false
      x DECIMAL(10, 2)             | x STRING                     | 9.9                       | 9.9                  | false
      x FLOAT                      | x DOUBLE                     | 0.123456789012            | 0.123456789012       | false
      x BOOLEAN                    | x STRING                     | "yes"                     | yes                  | false
      x DATE                       | x TIMESTAMP(0)               | "2024-03-01 10:30"        | 2024-03-01T10:30     | false
      x INT                        | x BIGINT                     | 7                         | 7                    | true
      x STRING                     | x ROW<a INT>                 | {"a": 1}                  | [1]                  | true
      x ROW<a INT, b INT>          | x ROW<b INT, a INT>          | {"a":1,"b":2}             | [2, 1]               | true
      x ROW<a INT>                 | x ROW<a INT, b INT>          | {"a":1,"b":2}             | [1, 2]               | false
      x ARRAY<ROW<a INT>>          | x ARRAY<ROW<b INT,a STRING>> | [{"a":"07"}]              | [[null, 07]]         | false
      x MAP<INT, DECIMAL(4, 0)>    | x MAP<STRING, DOUBLE>        | {"01":1.5}                | {01=1.5}             | false
      y INT                        | x DECIMAL(5, 2)              | 1.50                      | 1.50                 | true
      """)
  void aValueIsReadAsItWasSent(
      String before, String after, String sent, String expected, boolean completeInLayout1) {
    String record =
        "{\"user_id\":\"u\",\"event_type\":\"pv\",\"event_time\":1710028740,\"x\":" + sent + "}";
    StoredDecoder.Reread read = reread(table(before, ""), table(after, ""), record);
    assertThat(read.row().cells()[3]).hasToString(expected);
    assertThat(read.lacking()).isEmpty();

    Event typed = store(table(before, ""), record);
    Event old =
        new Event(
            "u", "pv", typed.time(), null, typed.values(), typed.undeclared(), typed.position(), 0);
    StoredDecoder.Reread ofLayout1 =
        new StoredDecoder(
                new StoredTable(table(before, ""), true, false), table(after, ""), Set.of(), CODE)
            .read(old);
    assertThat(ofLayout1.lacking().isEmpty()).isEqualTo(completeInLayout1);
    if (completeInLayout1) {
      assertThat(ofLayout1.row().cells()[3]).hasToString(expected);
    }
  }

  @Test
  void correctedOptionsReadHistoryTheNewWay() {
    EventTable before = csv("x DOUBLE, y STRING", ", 'event-time.format' = 'M/d/yyyy'");
    EventTable after =
        csv(
            "x DOUBLE, y STRING",
            ", 'event-time.format' = 'd/M/yyyy', 'decimal-separator' = ',', 'csv.null-literal' = 'NA'");
    EventRow row = reread(before, after, "u,pv,1/2/2024,1.250,NA").row();
    assertThat(row.cells()).endsWith(Instant.parse("2024-02-01T00:00:00Z"), 1250.0, null);
  }

  @Test
  void aTimeThatTheNewFormatCannotReadKeepsItsValue() {
    StoredDecoder.Reread read =
        reread(
            csv("x INT", ""),
            csv("x INT", ", 'event-time.format' = 'd/M/yyyy'"),
            "u,pv,2024-02-01,1");
    assertThat(read.row().time()).isEqualTo(Instant.parse("2024-02-01T00:00:00Z").toEpochMilli());
    assertThat(read.rejection()).isNull();
  }

  @Test
  void aValueThatNoLongerFitsCostsOnlyItsColumn() {
    StoredDecoder.Reread read =
        reread(table("y INT", ""), table("y INT, x INT", ""), event("\"y\":1,\"x\":\"free\""));
    assertThat(read.row().cells()).endsWith(new Object[] {1, null});
    assertThat(read.lacking()).containsExactly("x");
    assertThat(read.rejection().detail()).startsWith("x: ");
  }

  @Test
  void aRenamedFieldKeepsItsOldValuesAndACorrectedOneDoesNot() {
    EventTable before = table("price INT", "");
    EventTable after = table("price INT", ", 'fields.price' = 'amount'");
    StoredDecoder renamed = decoder(before, after, Set.of());
    Event both = store(before, event("\"price\":1,\"amount\":2"));
    Event old = store(before, event("\"price\":3"));
    assertThat(renamed.read(old).row().cells()[3]).isEqualTo(3);
    assertThat(renamed.read(store(before, event("\"amount\":4"))).row().cells()[3]).isEqualTo(4);
    assertThat(renamed.corrections(old)).isEmpty();

    StoredDecoder corrected = decoder(before, after, Set.copyOf(renamed.corrections(both)));
    assertThat(corrected.read(both).row().cells()[3]).isEqualTo(2);
    assertThat(corrected.read(old).row().cells()[3]).isNull();
  }

  @Test
  void fieldsThatAreNeverStoredLeaveNoTraceAndHaveNoHistory() {
    EventTable table =
        table("x ROW<a INT>", ", 'never-store' = 'email, device.token, x.phone, list.key'");
    String fields =
        "\"Email\":\"a@b\",\"device\":{\"token\":\"t0k\",\"os\":\"ios\"},\"x\":{\"a\":1,\"phone\":\"555\"},\"list\":[{\"key\":\"k3y\"}]";
    Event stored = store(table, event(fields));
    assertThat(stored.undeclared()).isEqualTo("{\"device\":{\"os\":\"ios\"}}");
    assertThat(stored.toString()).doesNotContain("a@b", "t0k", "555", "k3y");
    assertThat(decoder(table, table("email STRING", ""), Set.of()).read(stored).lacking())
        .containsExactly("email");
    assertThatThrownBy(() -> table("x MAP<STRING, STRING>", ", 'never-store' = 'x.email'"))
        .hasMessageContaining("the column x would store x.email");
  }

  @Test
  void csvCellsThatComeWithNamesAreMatchedByThem() {
    RawRecord record =
        RawRecord.of("u,pv,2024-02-01,1,2".getBytes(UTF_8))
            .withColumns(new CsvRecordWriter(csv("a INT, b INT", "")).names());
    EventRow row =
        (EventRow)
            new EventDecoder(csv("b INT, a INT, c INT", ""), Settings.DEFAULTS, CODE)
                .decode(record, ARRIVAL);
    assertThat(row.cells()).endsWith(2, 1, null);
    assertThat(
            ReplayCheck.loss(
                csv("a INT, b INT", ""), csv("b INT, a INT, c INT", ""), List.of(record)))
        .isEmpty();
    assertThat(
            ReplayCheck.loss(
                csv("a INT, b INT", ""),
                csv("b INT, a INT", ""),
                List.of(record.withColumns(null))))
        .get()
        .asString()
        .contains("another order");
    assertThat(
            ReplayCheck.loss(
                csv("a INT, b INT", ""),
                csv("a INT, b INT, c INT", ""),
                List.of(record.withColumns(null))))
        .get()
        .asString()
        .contains("rejected");
  }

  private static String event(String fields) {
    return "{\"user_id\":\"u\",\"event_type\":\"pv\",\"event_time\":1710028740," + fields + "}";
  }

  private static StoredDecoder.Reread reread(EventTable before, EventTable after, String record) {
    return decoder(before, after, Set.of()).read(store(before, record));
  }

  private static StoredDecoder decoder(
      EventTable before, EventTable after, Set<SourceChange> corrections) {
    return new StoredDecoder(
        new StoredTable(before, before.format() == EventTable.Format.JSON, true),
        after,
        corrections,
        CODE);
  }

  private static Event store(EventTable table, String record) {
    EventRow row =
        (EventRow)
            new EventDecoder(table, Settings.DEFAULTS, CODE)
                .decode(RawRecord.of(record.getBytes(UTF_8)), ARRIVAL);
    return row.toEvent(table, new Position(0, 0), ARRIVAL);
  }

  private static EventTable table(String columns, String options) {
    return compile(columns, "'json'" + options);
  }

  private static EventTable csv(String columns, String options) {
    return compile(columns, "'csv'" + options);
  }

  private static EventTable compile(String columns, String format) {
    return new AdHocDefinitions(
            "CREATE TABLE e (user_id STRING, event_type STRING, event_time TIMESTAMP_LTZ(3), %s) WITH ('connector' = 'footfall', 'topic' = 't', 'format' = %s);"
                .formatted(columns, format))
        .tables(CODE)
        .get(0);
  }
}
