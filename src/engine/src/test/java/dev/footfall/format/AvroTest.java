package dev.footfall.format;

import static dev.footfall.format.Decoding.column;
import static dev.footfall.format.Producers.EVENT;
import static dev.footfall.format.Producers.EVENT_FIELDS;
import static dev.footfall.format.Producers.avro;
import static dev.footfall.format.Producers.field;
import static dev.footfall.format.Producers.schema;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.footfall.event.Event;
import dev.footfall.event.EventRow;
import dev.footfall.event.Position;
import dev.footfall.event.RawRecord;
import dev.footfall.event.Tables;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.EventTable.Field;
import dev.footfall.schema.EventTable.Format;
import dev.footfall.value.ValueType;
import dev.footfall.value.ValueType.Kind;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.message.BinaryMessageEncoder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AvroTest {
  private static final ClassLoader CODE = AvroTest.class.getClassLoader();
  private static final String SHIPPING =
      field(
          "ship",
          "{'type':'record','name':'Ship','fields':[%s,%s,%s]}"
              .formatted(
                  field("city", "'string'"), field("street", "'string'"), field("kg", "'double'")));
  private static final String SHIPPED =
      EVENT + ",'ship':{'city':'Köln','street':'Ring 1','kg':1.5}";

  /** The table's zone is eight hours ahead of UTC. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '^',
      textBlock =
          """
      {'type':'long','logicalType':'timestamp-micros'} | 1710000000123456 | TIMESTAMP_LTZ | 2024-03-09T16:00:00.123Z
      {'type':'long','logicalType':'timestamp-nanos'} | 1710000000123456789 | STRING | 2024-03-09T16:00:00.123456789Z
      {'type':'long','logicalType':'timestamp-millis'} | -1 | TIMESTAMP_LTZ | 1969-12-31T23:59:59.999Z
      {'type':'long','logicalType':'timestamp-millis'} | 1710000000000 | TIMESTAMP | 2024-03-10T00:00
      {'type':'long','logicalType':'local-timestamp-millis'} | 1710000000000 | TIMESTAMP | 2024-03-09T16:00
      {'type':'long','logicalType':'local-timestamp-micros'} | 1710000000000000 | TIMESTAMP_LTZ | 2024-03-09T08:00:00Z
      'long' | 1710000000 | TIMESTAMP_LTZ | 2024-03-09T16:00:00Z
      {'type':'int','logicalType':'date'} | 19791 | DATE | 2024-03-09
      {'type':'int','logicalType':'time-millis'} | 3661000 | TIME | 01:01:01
      {'type':'long','logicalType':'made-up'} | 7 | INT | 7
      {'type':'bytes','logicalType':'decimal','precision':6,'scale':3} | '\\u00ff\\u0001' | DECIMAL | -0.26
      {'type':'fixed','name':'D','size':2,'logicalType':'decimal','precision':4,'scale':2} | '\\u0001\\u0000' | DOUBLE | 2.56
      {'type':'fixed','name':'U','size':16,'logicalType':'uuid'} | 'aaaabbccddeeeeee' | STRING | 61616161-6262-6363-6464-656565656565
      {'type':'enum','name':'E','symbols':['A','B']} | 'B' | STRING | B
      'bytes' | '\\u0000\\u00ff' | STRING | \\x00ff
      ['null','int','string'] | {'string':'12'} | BIGINT | 12
      ['null','int','string'] | {'int':12} | STRING | 12
      ['null','int','string'] | null | STRING | null
      'float' | 19.9 | DOUBLE | 19.9
      'double' | 31.0 | STRING | 31
      {'type':'map','values':'int'} | {'a':1} | STRING | {"a":1}
      """)
  void aValueIsReadByWhatItsSchemaMeans(String type, String value, Kind kind, String expected)
      throws IOException {
    String schema = schema(EVENT_FIELDS, field("x", type));
    ValueType declared =
        kind == Kind.DECIMAL
            ? ValueType.decimal(10, 2)
            : ValueType.of(kind, kind.name().startsWith("TIME") ? 3 : 0, 0);

    assertThat(
            new Decoding(table(schema, column("x", declared)))
                .extras(avro(schema, EVENT + ",'x':" + value)))
        .hasToString("[" + expected + "]");
  }

  @Test
  void aTypedTimeIsReadWhateverTheTimeFormatSays() throws IOException {
    String schema = schema(EVENT_FIELDS);
    EventTable table =
        Tables.of(
            "t", Format.AVRO, Map.of("avro.schema", schema, "event-time.format", "epoch-seconds"));

    assertThat(new Decoding(table).row(avro(schema, EVENT)).time()).isEqualTo(1710000000000L);
  }

  @Test
  void aValueThatDoesNotFitNamesItsColumn() throws IOException {
    String schema = schema(EVENT_FIELDS, field("n", "'long'"));

    assertThat(
            new Decoding(table(schema, column("n", ValueType.INT)))
                .rejection(avro(schema, EVENT + ",'n':5000000000")))
        .isEqualTo("wrong_type: n: '5000000000' does not fit INT");
  }

  @Test
  void undeclaredFieldsAreKeptAsJsonExceptThoseNeverStored() throws IOException {
    String schema =
        schema(
            EVENT_FIELDS,
            SHIPPING,
            field("mail", "'string'"),
            field("gone", "'null'"),
            field("tags", "{'type':'array','items':'int'}"));
    EventTable table =
        Tables.of(
            "t",
            Format.AVRO,
            Map.of("avro.schema", schema, "never-store", "MAIL, ship.street"),
            new Field("city", ValueType.STRING, "SHIP.city"));

    EventRow row =
        new Decoding(table).row(avro(schema, SHIPPED + ",'mail':'a@b','gone':null,'tags':[1,2]"));

    assertThat(row.cells()[3]).isEqualTo("Köln");
    assertThat(row.undeclared()).isEqualTo("{\"ship\":{\"kg\":1.5},\"tags\":[1,2]}");
  }

  @Test
  void aRowDoesNotStoreItsNeverStoredFieldAsItsOriginalText() throws IOException {
    String schema = schema(EVENT_FIELDS, SHIPPING);
    Field ship = column("ship", ValueType.row(List.of("city"), List.of(ValueType.STRING)));
    EventTable hiding =
        Tables.of(
            "t", Format.AVRO, Map.of("avro.schema", schema, "never-store", "ship.street"), ship);

    assertThat(stored(table(schema, ship), avro(schema, SHIPPED)).toString()).contains("Ring 1");
    assertThat(stored(hiding, avro(schema, SHIPPED)).toString())
        .contains("Köln")
        .doesNotContain("Ring 1");
  }

  @Test
  void aStoredEventReadsUnderLaterColumnsAsItsRecordWould() throws IOException {
    String millis = "{'type':'long','logicalType':'timestamp-millis'}";
    String schema =
        schema(
            EVENT_FIELDS,
            SHIPPING,
            field("paid", millis),
            field("seen", millis),
            field("due", "'long'"),
            field("price", "{'type':'bytes','logicalType':'decimal','precision':6,'scale':3}"));
    byte[] record =
        avro(
            schema,
            SHIPPED
                + ",'paid':1710000001000,'seen':1710000002000,'due':1710000003000,'price':'\\u0001\\u0001'");
    EventTable before =
        table(
            schema,
            column("ship", ValueType.row(List.of("city"), List.of(ValueType.STRING))),
            column("seen", ValueType.INSTANT),
            column("due", ValueType.INSTANT),
            column("price", ValueType.decimal(6, 1)));
    EventTable after =
        table(
            schema,
            column("ship", ValueType.row(List.of("kg"), List.of(ValueType.DOUBLE))),
            column("paid", ValueType.INSTANT),
            column("seen", ValueType.STRING),
            column("due", ValueType.BIGINT),
            column("price", ValueType.decimal(6, 3)));

    StoredDecoder.Reread reread =
        new StoredDecoder(new StoredTable(before, true, true), after, Set.of(), CODE)
            .read(stored(before, record));

    assertThat(reread.lacking()).isEmpty();
    assertThat(reread.row().cells())
        .isEqualTo(new Decoding(after).row(record).cells())
        .endsWith(
            List.of(1.5),
            Instant.ofEpochSecond(1710000001),
            "2024-03-09T16:00:02Z",
            1710000003000L,
            new BigDecimal("0.257"));
  }

  @Test
  void everyCutAndEveryExtraByteIsRejected() throws IOException {
    String schema = schema(EVENT_FIELDS, SHIPPING);
    byte[] whole = avro(schema, SHIPPED);
    Decoding decoding = new Decoding(table(schema));

    for (int length = 0; length < whole.length; length++) {
      assertThat(decoding.rejection(Arrays.copyOf(whole, length))).contains("cut short");
    }
    assertThat(decoding.rejection(Arrays.copyOf(whole, whole.length + 2)))
        .endsWith("2 bytes are left over");
    assertThat(decoding.row(whole).user()).isEqualTo("ann");
  }

  /** The varint feffffff07 is 2^30 - 1, and 01 is -1. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '^',
      textBlock =
          """
      'string' | feffffff07 | cut short
      'string' | 01 | a length is negative
      'string' | 02ff | not UTF-8
      'bytes' | feffffffffffffffff01 | cut short
      {'type':'fixed','name':'F','size':2000000000} | 00 | cut short
      {'type':'array','items':'null'} | feffffff07 | too_large
      {'type':'array','items':'long'} | feffffff07 | cut short
      {'type':'map','values':'null'} | feffffffffffffffff01 | malformed
      ['null','int'] | 7e | has the index 63
      {'type':'enum','name':'E','symbols':['A']} | 01 | has the index -1
      'Event' | ^^ | cut short
      """)
  void aDamagedLengthOrIndexIsRejected(String type, String hex, String expected) {
    Decoding decoding = new Decoding(table(schema(EVENT_FIELDS, field("x", type))));

    assertThat(decoding.rejection(HexFormat.of().parseHex("000000" + hex))).contains(expected);
  }

  @Test
  void aRecordInsideItselfEndsAtTheLimitOfNesting() {
    byte[] deep = new byte[900_000];
    Arrays.fill(deep, (byte) 2);

    assertThat(new Decoding(table(schema(field("next", "['null','Event']")))).rejection(deep))
        .isEqualTo("too_large: the record nests deeper than 64 levels");
  }

  @Test
  void withNoSchemaTheColumnsAreNullableFieldsInTheirOrder() throws IOException {
    String schema =
        schema(
            field("user_id", "['null','string']"),
            field("event_type", "['null','string']"),
            field("event_time", "['null',{'type':'long','logicalType':'timestamp-millis'}]"),
            field("a", "['null','int']"),
            field("b", "['null','int']"));
    byte[] record =
        avro(
            schema,
            "'user_id':{'string':'ann'},'event_type':{'string':'buy'},'event_time':{'long':1710000000000},'a':{'int':1},'b':null");
    Field a = column("a", ValueType.INT);
    Field b = column("b", ValueType.INT);
    EventTable table = Tables.of("t", Format.AVRO, Map.of(), a, b);

    assertThat(new Decoding(table).extras(record)).containsExactly(1, null);
    assertThat(
            ReplayCheck.loss(
                    table,
                    Tables.of("t", Format.AVRO, Map.of(), b, a),
                    List.of(RawRecord.of(record)))
                .orElseThrow())
        .contains("another order");
    assertThat(ReplayCheck.loss(table, table(schema, b, a), List.of(RawRecord.of(record))))
        .isEmpty();
  }

  @Test
  void singleObjectsSayWhichOfSeveralSchemasWroteThem() throws IOException {
    String first = schema(EVENT_FIELDS, field("n", "'int'"));
    String second = schema(field("n", "'long'"), EVENT_FIELDS);
    Decoding decoding =
        new Decoding(table("[" + first + "," + second + "]", column("n", ValueType.BIGINT)));

    assertThat(decoding.extras(singleObject(first, EVENT + ",'n':1"))).containsExactly(1L);
    assertThat(decoding.extras(singleObject(second, EVENT + ",'n':2"))).containsExactly(2L);
    assertThat(decoding.rejection(singleObject(schema(EVENT_FIELDS), EVENT)))
        .contains("lists no schema");
    assertThat(decoding.rejection(avro(second, EVENT + ",'n':2")))
        .contains("does not start with a fingerprint");
  }

  @Test
  void theJsonEncodingIsReadAndWritten() {
    String schema = schema(EVENT_FIELDS, field("n", "['null','int']"));
    EventTable table =
        Tables.of(
            "t",
            Format.AVRO,
            Map.of("avro.schema", schema, "avro.encoding", "json"),
            column("n", ValueType.INT));
    String record = ("{" + EVENT + ",'n':{'int':3}}").replace('\'', '"');
    Decoding decoding = new Decoding(table);

    assertThat(decoding.extras(record.getBytes(UTF_8))).containsExactly(3);
    assertThat(decoding.rejection((record + record).getBytes(UTF_8))).contains("more follows");
    assertThat(decoding.rejection(record.substring(0, 30).getBytes(UTF_8))).contains("cut short");
    assertThat(
            new RecordEncoder(table, CODE)
                .encode(RawRecord.ofText(record.replace("{\"int\":3}", "3")))
                .value())
        .asString(UTF_8)
        .isEqualTo(record);
  }

  @Test
  void aRowIsWrittenWithTheSchemasTypesAndDefaults() throws IOException {
    String schema =
        schema(
            EVENT_FIELDS,
            SHIPPING,
            field("day", "{'type':'int','logicalType':'date'}"),
            field("either", "['null','string','long']"),
            field("size", "{'type':'enum','name':'S','symbols':['M','L']}"),
            "{'name':'shop','type':'string','default':'web'}");
    RecordEncoder encoder =
        new RecordEncoder(table(schema, new Field("kg", ValueType.DOUBLE, "ship.kg")), CODE);
    String row =
        "{'user_id':7,'event_type':'buy','event_time':'2024-03-10 00:00','ship.kg':'1.5','ship':{'city':'K','street':'R'},'day':'2024-03-09','either':5,'size':'L','other':1}";

    assertThat(Producers.readAvro(schema, encoder.encode(text(row)).value(), 0))
        .isEqualTo(
            "{'user_id': '7', 'event_type': 'buy', 'event_time': 1710000000000, 'ship': {'city': 'K', 'street': 'R', 'kg': 1.5}, 'day': 19791, 'either': 5, 'size': 'L', 'shop': 'web'}");
    assertThatThrownBy(() -> encoder.encode(text(row.replace("'L'", "'XL'"))))
        .hasMessageStartingWith("size: 'XL' does not fit");
    assertThatThrownBy(() -> encoder.encode(text(row.replace("city", "town"))))
        .hasMessage("ship: city: the schema needs a value");
  }

  @Test
  void aRowIsNotWrittenIfTheSchemaWouldLoseAColumn() {
    RecordEncoder encoder =
        new RecordEncoder(table(schema(EVENT_FIELDS), column("n", ValueType.INT)), CODE);

    assertThatThrownBy(() -> encoder.encode(text("{" + EVENT + ",'n':1}")))
        .hasMessage("n: 1 would be read back as null");
  }

  private static RawRecord text(String row) {
    return RawRecord.ofText(row.replace('\'', '"'));
  }

  private static byte[] singleObject(String schema, String fields) throws IOException {
    Schema parsed = new Schema.Parser().parse(schema);
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    new BinaryMessageEncoder<>(GenericData.get(), parsed)
        .encode(Producers.datum(parsed, fields), out);
    return out.toByteArray();
  }

  private static Event stored(EventTable table, byte[] record) {
    return new Decoding(table).row(record).toEvent(table, new Position(0, 0), 0);
  }

  private static EventTable table(String schema, Field... more) {
    return Tables.of("t", Format.AVRO, Map.of("avro.schema", schema), more);
  }
}
