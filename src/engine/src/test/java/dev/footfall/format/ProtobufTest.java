package dev.footfall.format;

import static dev.footfall.format.Decoding.column;
import static dev.footfall.format.Producers.protobuf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.footfall.FootfallException;
import dev.footfall.event.Event;
import dev.footfall.event.EventRow;
import dev.footfall.event.Position;
import dev.footfall.event.RawRecord;
import dev.footfall.event.Tables;
import dev.footfall.event.text.FormatOptions;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.EventTable.Field;
import dev.footfall.schema.EventTable.Format;
import dev.footfall.value.ValueType;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hbase.thirdparty.com.google.protobuf.Api;
import org.apache.hbase.thirdparty.com.google.protobuf.Descriptors.Descriptor;
import org.apache.hbase.thirdparty.com.google.protobuf.DynamicMessage;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProtobufTest {
  private static final String SHOP =
      """
      syntax: 'proto3'
      message_type {
        name: 'Event'
        field { number: 1 name: 'user_id' type: TYPE_STRING }
        field { number: 2 name: 'event_type' type: TYPE_ENUM type_name: 'Kind' }
        field { number: 3 name: 'event_time' type: TYPE_MESSAGE type_name: '.google.protobuf.Timestamp' }
        field { number: 4 name: 'n' type: TYPE_INT32 }
        field { number: 5 name: 'rank' type: TYPE_INT32 proto3_optional: true oneof_index: 0 }
        field { number: 6 name: 'price' type: TYPE_MESSAGE type_name: '.google.protobuf.DoubleValue' }
        field { number: 7 name: 'big' type: TYPE_UINT64 }
        field { number: 8 name: 'tags' type: TYPE_STRING label: LABEL_REPEATED }
        field { number: 9 name: 'stock' type: TYPE_MESSAGE type_name: 'StockEntry' label: LABEL_REPEATED }
        field { number: 10 name: 'more' type: TYPE_MESSAGE type_name: '.google.protobuf.Struct' }
        field { number: 11 name: 'cause' type: TYPE_MESSAGE type_name: 'Event' }
        oneof_decl { name: '_rank' }
        nested_type {
          name: 'StockEntry' options { map_entry: true }
          field { number: 1 name: 'key' type: TYPE_INT32 }
          field { number: 2 name: 'value' type: TYPE_BOOL }
        }
      }
      enum_type { name: 'Kind' value { name: 'view' number: 0 } value { name: 'buy' number: 1 } }
      """;
  private static final String EVENT =
      "user_id: 'ann' event_time { seconds: 1710000000 nanos: 5000000 } ";
  private static final String FULL =
      EVENT
          + "event_type: buy n: -4 rank: 0 price {} big: 18446744073709551615 tags: ['a', 'b'] stock { key: 7 value: true }"
          + " more { fields { key: 'x' value { list_value { values { number_value: 1.5 } values { null_value: NULL_VALUE } } } } }";
  private static final Field[] COLUMNS = {
    column("n", ValueType.BIGINT),
    column("rank", ValueType.INT),
    column("price", ValueType.DOUBLE),
    column("big", ValueType.STRING),
    column("tags", ValueType.array(ValueType.STRING)),
    column("stock", ValueType.map(ValueType.INT, ValueType.BOOLEAN)),
    new Field("kind", ValueType.INT, "event_type")
  };

  @TempDir Path folder;
  private Descriptor type;
  private Map<String, String> options;

  @BeforeEach
  void describe() throws Exception {
    type = Producers.messageType(SHOP);
    options = Producers.protobufOptions(folder, type);
  }

  @Test
  void everyKindOfFieldIsRead() throws IOException {
    EventRow row = decoding(COLUMNS).row(protobuf(type, FULL));

    assertThat(row.cells())
        .containsExactly(
            "ann",
            "buy",
            Instant.ofEpochMilli(1710000000005L),
            -4L,
            0,
            0.0,
            "18446744073709551615",
            List.of("a", "b"),
            Map.of(7, true),
            1);
    assertThat(row.undeclared()).isEqualTo("{\"more\":{\"x\":[1.5,null]}}");
  }

  @Test
  void anAbsentFieldIsNullOnlyIfTheMessageCanTell() throws IOException {
    byte[] record = protobuf(type, EVENT);

    assertThat(decoding(COLUMNS).extras(record))
        .containsExactly(0L, null, null, "0", List.of(), Map.of(), 0);
    options.put(FormatOptions.READ_DEFAULTS, "true");
    assertThat(decoding(COLUMNS).extras(record)).startsWith(0L, 0, null);
  }

  @Test
  void aProducerMayAddRemoveAndWidenFields() throws Exception {
    Descriptor later =
        Producers.messageType(
            SHOP.replace("'n' type: TYPE_INT32", "'n' type: TYPE_INT64")
                .replace("7 name: 'big'", "70 name: 'other'")
                .replace(
                    "value { name: 'buy'",
                    "value { name: 'refund' number: 2 } value { name: 'buy'"));

    EventRow row =
        decoding(COLUMNS).row(protobuf(later, EVENT + "event_type: refund n: 5000000000 other: 1"));

    assertThat(row.type()).isEqualTo("2");
    assertThat(row.cells()[3]).isEqualTo(5000000000L);
  }

  @Test
  void aFieldInAnotherEncodingIsNotTakenForItsDefault() throws Exception {
    Descriptor changed =
        Producers.messageType(SHOP.replace("'n' type: TYPE_INT32", "'n' type: TYPE_DOUBLE"));

    assertThat(decoding(COLUMNS).rejection(protobuf(changed, EVENT + "n: 2.5")))
        .startsWith("wrong_type: the field shop.Event.n");
  }

  @Test
  void aDamagedRecordIsRejected() throws IOException {
    byte[] whole = protobuf(type, EVENT);
    Decoding decoding = decoding();

    assertThat(decoding.rejection(Arrays.copyOf(whole, whole.length - 1))).contains("cut short");
    assertThat(decoding.rejection(HexFormat.of().parseHex("0affffffff07"))).startsWith("malformed");
    assertThat(decoding.rejection(Arrays.copyOf(whole, whole.length + 1))).startsWith("malformed");
    assertThat(
            decoding.rejection(HexFormat.of().parseHex(HexFormat.of().formatHex(whole) + "0c0000")))
        .startsWith("malformed");
    assertThat(decoding.rejection(protobuf(type, EVENT + "cause {".repeat(70) + "}".repeat(70))))
        .contains("nests deeper");
  }

  @Test
  void theHeaderOfConfluentsSerializerIsSkipped() throws IOException {
    String message = HexFormat.of().formatHex(protobuf(type, EVENT));

    for (String indexes : List.of("00", "040200")) {
      assertThat(
              decoding()
                  .row(Producers.framed(9, HexFormat.of().parseHex(indexes + message)))
                  .user())
          .isEqualTo("ann");
    }
  }

  @Test
  void aFramedMessageOfAnotherTypeIsRejected() throws Exception {
    Descriptor twin =
        Producers.messageType(
            SHOP
                + SHOP.substring(SHOP.indexOf("message_type"), SHOP.indexOf("enum_type"))
                    .replace("'Event'", "'Refund'")
                + "message_type { name: 'Ping' field { number: 1 name: 'n' type: TYPE_INT32 } }");
    options = Producers.protobufOptions(folder, twin);
    String message = HexFormat.of().formatHex(protobuf(twin, EVENT));
    byte[] second = Producers.framed(9, HexFormat.of().parseHex("0202" + message));
    byte[] moved = Producers.framed(9, HexFormat.of().parseHex("0204" + message));
    byte[] unknown = Producers.framed(9, HexFormat.of().parseHex("0206" + message + "f80101"));

    assertThat(decoding().rejection(second))
        .startsWith(
            "malformed: the record's message index is 1 (shop.Refund), and that of shop.Event is 0");
    assertThat(decoding().rejection(unknown)).contains("message index is 3,");
    assertThat(decoding().row(moved).user()).isEqualTo("ann");

    options.put(FormatOptions.MESSAGE_INDEXES, "0, 1");
    assertThat(decoding().row(second).user()).isEqualTo("ann");
    assertThat(decoding().rejection(moved)).contains("message index is 2,");
    options.put(FormatOptions.MESSAGE_INDEXES, "any");
    assertThat(decoding().row(unknown).user()).isEqualTo("ann");
  }

  @Test
  void aLaterColumnIsFilledFromTheUndeclaredFields() throws IOException {
    options.put("never-store", "tags");
    EventTable before = Tables.of("t", Format.PROTOBUF, options);
    EventTable after = Tables.of("t", Format.PROTOBUF, Map.of(), Arrays.copyOf(COLUMNS, 6));
    Event event = decoding().row(protobuf(type, FULL)).toEvent(before, new Position(0, 0), 0);

    StoredDecoder.Reread reread =
        new StoredDecoder(
                new StoredTable(before, true, true), after, Set.of(), getClass().getClassLoader())
            .read(event);

    assertThat(reread.row().cells())
        .endsWith(-4L, 0, 0.0, "18446744073709551615", null, Map.of(7, true));
    assertThat(reread.lacking()).containsExactly("tags");
  }

  @Test
  void aRowIsWrittenAsTheLibraryWouldWriteIt() throws IOException {
    RecordEncoder encoder =
        new RecordEncoder(
            Tables.of("t", Format.PROTOBUF, options, Arrays.copyOf(COLUMNS, 6)),
            getClass().getClassLoader());
    String row =
        """
        {"user_id":"ann","event_type":"buy","event_time":"2024-03-09T16:00:00.005Z","n":-4,"rank":0,"price":0,
         "big":18446744073709551615,"tags":["a","b"],"stock":{"7":true},"more":{"x":[1.5,null]}}""";

    assertThat(DynamicMessage.parseFrom(type, encoder.encode(RawRecord.ofText(row)).value()))
        .isEqualTo(DynamicMessage.parseFrom(type, protobuf(type, FULL)));
    assertThatThrownBy(() -> encoder.encode(RawRecord.ofText(row.replace("-4", "5000000000"))))
        .hasMessage("n: '5000000000' does not fit INT");
  }

  @Test
  void aGeneratedClassDescribesItsMessages() {
    EventTable plain =
        Tables.of("t", Format.PROTOBUF, Map.of(FormatOptions.MESSAGE_CLASS, Api.class.getName()));
    List<Field> fields =
        List.of(
            new Field("user_id", ValueType.STRING, "name"),
            new Field("event_type", ValueType.STRING, "syntax"),
            new Field("event_time", ValueType.INSTANT, "version"));

    EventRow row =
        new Decoding(plain.with(plain.format(), fields, plain.options()))
            .row(Api.newBuilder().setName("ann").setVersion("1710000000").build().toByteArray());

    assertThat(row.cells())
        .containsExactly("ann", "SYNTAX_PROTO2", Instant.ofEpochSecond(1710000000));
  }

  @Test
  void aMissingMessageTypeFailsTheTaskAndRejectsNothing() {
    options.put(FormatOptions.MESSAGE_NAME, "Event");

    assertThatThrownBy(() -> decoding().decode(new byte[0]))
        .isInstanceOf(FootfallException.class)
        .hasMessageContaining("has only: shop.Event");
  }

  private Decoding decoding(Field... columns) {
    return new Decoding(Tables.of("t", Format.PROTOBUF, options, columns));
  }
}
