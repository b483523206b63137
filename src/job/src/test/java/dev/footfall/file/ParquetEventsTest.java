package dev.footfall.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.footfall.config.Settings;
import dev.footfall.event.Decoded;
import dev.footfall.event.EventRow;
import dev.footfall.event.Rejection;
import dev.footfall.event.Tables;
import dev.footfall.format.EventDecoder;
import dev.footfall.schema.Column;
import dev.footfall.schema.EventTable;
import dev.footfall.value.ValueType;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ParquetEventsTest {
  private static final Instant TIME = Instant.parse("2024-03-10T08:00:01.250Z");
  private static final EventTable.Field PRICE =
      new EventTable.Field("price", ValueType.DOUBLE, "item.price");
  private static final EventTable.Field TAGS =
      new EventTable.Field("tags", ValueType.array(ValueType.STRING), "tags");

  @TempDir Path folder;
  private Path file;

  @BeforeEach
  void writeOneEvent() throws IOException {
    file = folder.resolve("e.parquet");
    List<Column> columns =
        List.of(
            new Column("USER_ID", ValueType.DOUBLE),
            new Column("event_type", ValueType.STRING),
            new Column("event_time", ValueType.INSTANT),
            new Column("item", ValueType.row(List.of("price"), List.of(ValueType.DOUBLE))),
            new Column("tags", TAGS.type()));
    try (OutputTable table = new OutputTable(Location.of(file), columns, CsvUse.UNSTATED)) {
      table.write(new Object[] {7.0, "a,\"b\"\nc", TIME, List.of(1.125), List.of("x", "y")});
      table.commit();
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      JSON | decimal-separator   | ,
      JSON | event-time.format   | epoch-micros
      CSV  | decimal-separator   | ,
      CSV  | csv.field-delimiter | ;
      CSV  | event-time.format   | epoch-seconds
      CSV  | event-time.format   | d/M/yyyy H:mm:ss.SSS
      """)
  void theTableDecodesTheSameValuesWhateverItsOptions(
      EventTable.Format format, String option, String value) {
    EventRow row = (EventRow) decode(Tables.of("t", format, Map.of(option, value), PRICE, TAGS));

    assertThat(row.cells()).containsExactly("7", "a,\"b\"\nc", TIME, 1.125, List.of("x", "y"));
  }

  @Test
  void aTimeThatThePatternCannotHoldIsRejectedExceptUnderTheLosslessTable() throws IOException {
    EventTable table =
        Tables.of("t", EventTable.Format.CSV, Map.of("event-time.format", "d/M/yyyy H:mm"));
    EventTable lossless =
        RecordFiles.losslessTable(InputFile.list(Location.of(file)).get(0), table);

    assertThat(((Rejection) decode(table)).detail()).contains("cannot be written exactly");
    assertThat(((EventRow) decode(lossless)).time()).isEqualTo(TIME.toEpochMilli());
  }

  @Test
  void aMissingColumnFailsTheCheck() {
    EventTable table =
        Tables.of(
            "t", EventTable.Format.JSON, Map.of(), new EventTable.Field("n", ValueType.INT, "n"));

    assertThatThrownBy(() -> RecordFiles.check(Location.of(file), table))
        .hasMessageContaining("e.parquet has no column n");
  }

  private Decoded decode(EventTable table) {
    try (RecordFiles records = RecordFiles.open(Location.of(file), table)) {
      return new EventDecoder(table, Settings.DEFAULTS, ClassLoader.getSystemClassLoader())
          .decode(records.next(), Long.MAX_VALUE);
    }
  }
}
