package dev.footfall.sql;

import static dev.footfall.sql.TableTexts.COLUMNS;
import static dev.footfall.sql.TableTexts.compile;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.footfall.UnavailableException;
import dev.footfall.event.Envelope;
import dev.footfall.event.Envelope.Header;
import dev.footfall.event.Event;
import dev.footfall.event.EventRow;
import dev.footfall.event.Position;
import dev.footfall.event.RawRecord;
import dev.footfall.event.text.FormatOptions;
import dev.footfall.format.Decoding;
import dev.footfall.format.Producers;
import dev.footfall.format.RecordEncoder;
import dev.footfall.format.StoredDecoder;
import dev.footfall.format.StoredTable;
import dev.footfall.format.registry.StandInRegistry;
import dev.footfall.schema.EventTable;
import java.io.IOException;
import java.time.Instant;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MetadataColumnsTest {
  private static final ClassLoader CODE = MetadataColumnsTest.class.getClassLoader();
  private static final String ALL =
      "user_id STRING METADATA FROM 'key', event_time TIMESTAMP_LTZ(3) METADATA FROM 'timestamp', event_type STRING,"
          + " headers MAP<STRING, STRING> METADATA VIRTUAL, n INT, tries INT METADATA FROM 'headers.X-Tries',"
          + " topic STRING METADATA, `partition` INT METADATA, `offset` BIGINT METADATA";
  private static final Instant TIME = Instant.ofEpochSecond(1710000000);
  private static final Envelope ENVELOPE =
      new Envelope(
          bytes("ann"),
          List.of(
              new Header("X-Tries", bytes("1")),
              new Header("id", new byte[] {0, -1}),
              new Header("X-Tries", bytes("2"))),
          TIME.toEpochMilli(),
          new Envelope.Place("shop", 3, 17));
  private static final Map<String, String> HEADERS = Map.of("X-Tries", "2", "id", "\\x00ff");

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      json | {"event_type":"buy","n":5,"user_id":"not the key"}
      csv | buy,5
      """)
  void metadataColumnsTakeNoPlaceInTheValue(String format, String value) {
    EventRow row =
        new Decoding(compile(ALL, "'format' = '" + format + "'"))
            .row(RawRecord.of(bytes(value)).withEnvelope(ENVELOPE));

    assertThat(row.cells()).containsExactly("ann", TIME, "buy", HEADERS, 5, 2, "shop", 3, 17L);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      json | {"user_id":"ann","event_time":1710000000,"event_type":"buy","headers":{"id":"\\\\x00ff","X-Tries":"2"},"n":5,"tries":2}
      avro | {"user_id":"ann","event_time":1710000000,"event_type":"buy","headers":{"id":"\\\\x00ff","X-Tries":"2"},"n":5,"tries":2}
      csv | ann,1710000000,buy,"{""id"":""\\\\x00ff"",""X-Tries"":""2""}",5,2,,,
      """)
  void aTextRowHasThemAsFieldsAndIsSentWithThemAsMetadata(String format, String text) {
    EventTable table = compile(ALL, "'format' = '" + format + "'");
    Object[] expected = {"ann", TIME, "buy", HEADERS, 5, 2, "shop", null, null};

    RawRecord sent = new RecordEncoder(table, CODE).encode(RawRecord.ofText(text));

    assertThat(new Decoding(table).row(RawRecord.ofText(text)).cells()).containsExactly(expected);
    assertThat(new Decoding(table).row(sent).cells()).startsWith(Arrays.copyOf(expected, 6));
    assertThat(new Decoding(table).row(sent).undeclared()).isNull();
    assertThat(sent.textRow()).isFalse();
    assertThat(sent.envelope().key()).isEqualTo(bytes("ann"));
    assertThat(sent.envelope().timestamp()).isEqualTo(TIME.toEpochMilli());
    assertThat(sent.envelope().headers())
        .map(Header::value)
        .containsExactly(new byte[] {0, -1}, bytes("2"));
  }

  @Test
  void aFillHasTheStoredMetadataAndKnowsWhatWasNotStored() {
    String key =
        "user_id STRING METADATA FROM 'key', event_type STRING, event_time TIMESTAMP_LTZ(3) METADATA FROM 'timestamp'";
    EventTable before = compile(key, "'format' = 'json'");
    EventTable after = compile(key + ", id STRING METADATA FROM 'header.id'", "'format' = 'json'");
    Event event =
        new Decoding(before)
            .row(
                RawRecord.of(bytes("{\"event_type\":\"buy\",\"id\":\"x\"}")).withEnvelope(ENVELOPE))
            .toEvent(before, new Position(0, 0), 0);

    StoredDecoder.Reread reread =
        new StoredDecoder(new StoredTable(before, true, true), after, Set.of(), CODE).read(event);

    assertThat(reread.row().cells()).containsExactly("ann", "buy", TIME, null);
    assertThat(reread.lacking()).containsExactly("id");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '^',
      textBlock =
          """
      k_id STRING | 'key.format' = 'raw' | 323538
      k_id INT | 'key.format' = 'raw' | 00000102
      k_id BIGINT | 'key.format' = 'json', 'key.fields-prefix' = 'k_' | 7b226964223a3235387d
      """)
  void theKeyIsReadAndWrittenAsInFlinksKafkaConnector(String column, String options, String hex) {
    EventTable table =
        compile(
            column + ", user_id AS k_id, event_type STRING, event_time TIMESTAMP_LTZ(3)",
            "'value.format' = 'json', 'key.fields' = 'k_id', 'value.fields-include' = 'EXCEPT_KEY', "
                + options);
    byte[] key = HexFormat.of().parseHex(hex);
    String value = "\"event_type\":\"buy\",\"event_time\":1710000000}";
    RawRecord record = RawRecord.of(bytes("{" + value));

    assertThat(
            new Decoding(table)
                .row(record.withEnvelope(new Envelope(key, List.of(), -1, null)))
                .user())
        .isEqualTo("258");
    assertThat(new Decoding(table).rejection(record)).startsWith("missing_value: user_id");
    assertThat(
            new RecordEncoder(table, CODE)
                .encode(RawRecord.ofText("{\"k_id\":258," + value))
                .envelope()
                .key())
        .isEqualTo(key);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '^',
      textBlock =
          """
      x STRING METADATA FROM 'value.source.timestamp' | 'format' = 'json' | :2: there is no METADATA 'value.source.timestamp'; remove the column
      x STRING METADATA FROM 'leader-epoch' | 'format' = 'json' | :2: there is no METADATA 'leader-epoch'
      headers MAP<STRING, BYTES> METADATA | 'format' = 'json' | :2: write STRING in place of BYTES
      x INT METADATA FROM 'timestamp' | 'format' = 'json' | :2: METADATA 'timestamp' must be TIMESTAMP_LTZ(3)
      x STRING METADATA FROM 'key' | 'format' = 'json', 'fields.x' = 'y' | :2: x is a METADATA column
      x STRING | 'format' = 'json', 'key.fields' = 'x' | :4: 'key.fields' needs both
      x STRING | 'format' = 'json', 'key.fields' = 'y', 'key.format' = 'raw' | :4: 'key.fields' names no physical column
      x STRING | 'format' = 'json', 'key.fields' = 'x', 'key.format' = 'avro' | :4: 'key.format' must be 'raw', 'json' or 'avro-confluent'
      x STRING | 'format' = 'json', 'key.fields' = 'x', 'key.format' = 'avro-confluent' | :1: Table
      x STRING | 'format' = 'csv', 'key.fields' = 'x', 'key.format' = 'raw' | :4: 'key.fields' needs 'value.fields-include'
      """)
  void aMistakeIsRefusedAtItsLine(String column, String options, String message) {
    assertThatThrownBy(() -> compile(COLUMNS + ", " + column, options))
        .hasMessageStartingWith("f.sql" + message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '^',
      textBlock =
          """
      "string" | 047531
      ["null","string"] | 02047531
      {"type":"record","name":"K","fields":[{"name":"user_id","type":"string"}]} | 047531
      """)
  void anAvroKeyIsAPrimitiveOrARecord(String schema, String hex) throws IOException {
    try (StandInRegistry registry = new StandInRegistry()) {
      EventTable table =
          compile(
              COLUMNS,
              "'format' = 'json', 'key.fields' = 'user_id', 'key.format' = 'avro-confluent', 'key.avro-confluent.url' = '%s'"
                  .formatted(registry.url()));
      byte[] key =
          Producers.framed(
              registry.register(table.topic() + "-key", schema), HexFormat.of().parseHex(hex));
      RawRecord row =
          RawRecord.ofText("{\"user_id\":\"u1\",\"event_type\":\"buy\",\"event_time\":1710000000}");

      assertThat(new Decoding(table).row(keyed(key)).user()).isEqualTo("u1");
      assertThat(new RecordEncoder(table, CODE).encode(row).envelope().key()).isEqualTo(key);
      assertThat(FormatOptions.parsing(table)).containsOnlyKeys("key.format");
      registry.setDown(true);
      assertThatThrownBy(() -> new Decoding(table).row(keyed(key)))
          .isInstanceOf(UnavailableException.class);
    }
  }

  @Test
  void anAvroKeySharesTheValuesRegistryButNotItsSubject() {
    EventTable table =
        compile(
            COLUMNS,
            "'format' = 'avro-confluent', 'avro-confluent.url' = 'http://127.0.0.1:1', 'avro-confluent.subject' = 's', 'key.fields' = 'user_id', 'key.format' = 'avro-confluent'");

    assertThat(FormatOptions.ofKey(table))
        .isEqualTo(
            Map.of(
                FormatOptions.URL,
                "http://127.0.0.1:1",
                FormatOptions.SUBJECT,
                table.topic() + "-key"));
  }

  @Test
  void aJsonKeyMayBeOneValue() {
    String options = "'format' = 'json', 'key.format' = 'json', 'key.fields' = ";
    Decoding one = new Decoding(compile(COLUMNS, options + "'user_id'"));

    assertThat(one.row(keyed(bytes("\"u1\""))).user()).isEqualTo("u1");
    assertThat(one.row(keyed(bytes("42"))).user()).isEqualTo("42");
    assertThat(
            new Decoding(compile(COLUMNS, options + "'user_id;event_type'"))
                .rejection(keyed(bytes("42"))))
        .contains("the key has no fields");
  }

  @Test
  void aFramedKeyIsNotReadAsText() {
    Decoding raw =
        new Decoding(compile(ALL.replace(" METADATA FROM 'timestamp'", ""), "'format' = 'json'"));
    String uuid = "00002b1e8d3a4c7b9e216a4f0d9b7c35";

    assertThat(raw.rejection(keyed(HexFormat.of().parseHex("0000000007047531"))))
        .contains("'key.format' = 'avro-confluent'");
    assertThat(raw.row(keyed(HexFormat.of().parseHex(uuid))).user()).isEqualTo("\\x" + uuid);
  }

  private static RawRecord keyed(byte[] key) {
    return RawRecord.of(bytes("{\"event_type\":\"buy\",\"event_time\":1710000000}"))
        .withEnvelope(new Envelope(key, List.of(), -1, null));
  }

  private static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }
}
