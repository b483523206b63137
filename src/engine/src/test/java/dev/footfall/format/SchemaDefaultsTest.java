package dev.footfall.format;

import static dev.footfall.format.Decoding.column;
import static dev.footfall.format.Producers.EVENT;
import static dev.footfall.format.Producers.EVENT_FIELDS;
import static dev.footfall.format.Producers.avro;
import static dev.footfall.format.Producers.field;
import static dev.footfall.format.Producers.schema;
import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.event.RawRecord;
import dev.footfall.event.Tables;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.EventTable.Format;
import dev.footfall.value.ValueType;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.apache.hbase.thirdparty.com.google.protobuf.Descriptors.Descriptor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a schema adds to a row: its defaults, and the units of its times. */
class SchemaDefaultsTest {
  private static final EventTable.Field ID = column("event_id", ValueType.BIGINT);

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({"proto3, false, ", "proto2, true, ", "proto2, false, 0"})
  void aProtobufIdThatIsNotCarriedIsAbsent(String syntax, String readDefaults, String zero)
      throws Exception {
    Descriptor type =
        Producers.messageType(
            """
        syntax: '%s' message_type { name: 'Event'
          field { number: 1 name: 'user_id' type: TYPE_STRING }
          field { number: 2 name: 'event_type' type: TYPE_STRING }
          field { number: 3 name: 'event_time' type: TYPE_INT64 }
          field { number: 4 name: 'event_id' type: TYPE_INT64 } }"""
                .formatted(syntax));
    Map<String, String> options = Producers.protobufOptions(folder, type);
    options.put("protobuf.read-default-values", readDefaults);
    EventTable table = Tables.of("t", Format.PROTOBUF, options, ID);
    Decoding decoding = new Decoding(table);

    assertThat(
            decoding
                .row(
                    Producers.protobuf(type, "user_id: 'a' event_type: 'b' event_time: 1710000000"))
                .id())
        .isNull();
    assertThat(decoding.row(sent(table, "")).id()).isNull();
    assertThat(decoding.row(sent(table, ",'event_id':0")).id()).isEqualTo(zero);
    assertThat(decoding.row(sent(table, ",'event_id':7")).id()).isEqualTo("7");
  }

  @Test
  void anAvroIdAtItsDefaultIsAbsent() throws IOException {
    String schema = schema(EVENT_FIELDS, field("event_id", "'long','default':-1"));
    EventTable table = Tables.of("t", Format.AVRO, Map.of("avro.schema", schema), ID);
    Decoding decoding = new Decoding(table);

    assertThat(decoding.row(avro(schema, EVENT + ",'event_id':-1")).id()).isNull();
    assertThat(decoding.row(avro(schema, EVENT + ",'event_id':0")).id()).isEqualTo("0");
    assertThat(decoding.row(sent(table, "")).id()).isNull();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '^',
      textBlock =
          """
      long | timestamp-micros | '9999-12-31T23:59:59.999999Z' | 253402300799999999
      long | timestamp-micros | '0001-01-01T00:00:00Z' | -62135596800000000
      long | local-timestamp-micros | '9999-12-31T00:00:00' | 253402214400000000
      long | timestamp-millis | '1969-12-31T23:59:59.999Z' | -1
      long | timestamp-micros | 1710000000000001 | 1710000000000001
      long | timestamp-millis | 0 | 0
      int | date | 19791 | 19791
      int | time-millis | '5000' | 5000
      """)
  void anUndeclaredTimeIsSentInTheSchemasUnit(String type, String logical, String given, long count)
      throws IOException {
    String schema =
        schema(
            EVENT_FIELDS, field("at", "{'type':'%s','logicalType':'%s'}".formatted(type, logical)));

    assertThat(sent(Tables.of("t", Format.AVRO, Map.of("avro.schema", schema)), ",'at':" + given))
        .isEqualTo(avro(schema, EVENT + ",'at':" + count));
  }

  @Test
  void aTimeInsideAColumnKeepsTheColumnsMeaning() throws IOException {
    String schema =
        schema(
            EVENT_FIELDS,
            field(
                "at", "{'type':'array','items':{'type':'long','logicalType':'timestamp-millis'}}"));
    EventTable table =
        Tables.of(
            "t",
            Format.AVRO,
            Map.of("avro.schema", schema),
            column("at", ValueType.array(ValueType.INSTANT)));

    assertThat(sent(table, ",'at':[1710000000]"))
        .isEqualTo(avro(schema, EVENT + ",'at':[1710000000000]"));
  }

  private byte[] sent(EventTable table, String more) {
    return new RecordEncoder(table, getClass().getClassLoader())
        .encode(RawRecord.ofText(("{" + EVENT + more + "}").replace('\'', '"')))
        .value();
  }
}
