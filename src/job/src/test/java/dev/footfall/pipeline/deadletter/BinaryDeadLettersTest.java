package dev.footfall.pipeline.deadletter;

import static dev.footfall.format.Producers.EVENT_FIELDS;
import static dev.footfall.format.Producers.field;
import static dev.footfall.format.Producers.schema;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.config.Settings;
import dev.footfall.event.Envelope;
import dev.footfall.event.Position;
import dev.footfall.event.RawRecord;
import dev.footfall.event.Reason;
import dev.footfall.event.Rejection;
import dev.footfall.event.Tables;
import dev.footfall.format.Decoding;
import dev.footfall.format.Producers;
import dev.footfall.format.RecordContent;
import dev.footfall.format.Versions;
import dev.footfall.pipeline.source.SourceRecord;
import dev.footfall.pipeline.topic.RecordHeaders;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.EventTable.Format;
import dev.footfall.schema.Metadata;
import dev.footfall.store.meta.Erasure;
import dev.footfall.store.meta.Erasures;
import dev.footfall.value.ValueType;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.record.TimestampType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.NullSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Follows records through the dead-letter topic and a resend, with no broker. */
class BinaryDeadLettersTest {
  private static final String SCHEMA = schema(field("note", "'string'"), EVENT_FIELDS);
  private static final EventTable TABLE =
      Tables.of("t", Format.AVRO, Map.of("avro.schema", SCHEMA));
  private static final long SENT = 1_710_000_000_000L;

  @ParameterizedTest
  @NullSource
  @ValueSource(strings = "ann")
  void aResentCopyHasTheOriginalsMetadataHoweverOftenItIsRejected(String key) throws IOException {
    EventTable reading =
        Tables.of(
            "t",
            Format.AVRO,
            TABLE.options(),
            new EventTable.Field("k", ValueType.STRING, Metadata.KEY),
            new EventTable.Field(
                "h", ValueType.map(ValueType.STRING, ValueType.STRING), Metadata.HEADERS),
            new EventTable.Field("t", ValueType.BIGINT, Metadata.TIMESTAMP),
            new EventTable.Field("p", ValueType.INT, Metadata.PARTITION),
            new EventTable.Field("o", ValueType.BIGINT, Metadata.OFFSET));
    RawRecord record = received(key, value("ann", ""), "web".getBytes(UTF_8));

    for (int offset = 100; offset < 102; offset++) {
      RawRecord copy = stored(outgoing(record)).copy();
      record =
          RecordHeaders.read(
              consumed(RecordHeaders.write("t", new byte[] {1}, copy), 2, offset, SENT + offset));

      assertThat(new Decoding(reading).row(record).cells())
          .endsWith(key, Map.of("source", "web"), SENT, 2, 7L);
    }
  }

  @Test
  void theTimestampThatSendWroteSurvivesATopicWithAppendTimes() {
    RawRecord sent =
        RawRecord.of(new byte[0]).withEnvelope(new Envelope(null, List.of(), SENT, null));

    assertThat(
            RecordHeaders.read(consumed(RecordHeaders.write("t", null, sent), 0, 0, SENT + 99))
                .envelope()
                .timestamp())
        .isEqualTo(SENT);
  }

  @Test
  void aDeadLetterThatHadToDropItsHeadersIsNotResent() throws IOException {
    OutgoingDeadLetter whole = outgoing(received("ann", value("ann", ""), new byte[10_000]));

    assertThat(stored(whole).resendable()).isTrue();
    assertThat(stored(whole.shortened().orElseThrow()).resendable()).isFalse();
    assertThat(whole.shortened().orElseThrow().longestPart()).isLessThan(100);
  }

  @Test
  void aReadableRecordIsShownAsJsonAndHiddenOnlyForItsOwnUser() throws IOException {
    StoredDeadLetter deadLetter = stored(outgoing(received(null, value("ann", "bob"), null)));

    assertThat(deadLetter.json())
        .isEqualTo(
            "{\"note\":\"bob\",\"user_id\":\"ann\",\"event_type\":\"buy\",\"event_time\":\"2024-03-09T16:00:00Z\"}");
    assertThat(isHidden(deadLetter, TABLE, "ann")).isTrue();
    assertThat(isHidden(deadLetter, TABLE, "bob")).isFalse();
  }

  /** The length of a UUID is written as the letter H, so no split into words would find it. */
  @Test
  void anUnreadableRecordIsSearchedForTheUsersId() throws IOException {
    String user = "5f0c2b1e-8d3a-4c7b-9e21-6a4f0d9b7c35";
    byte[] value = value(user, "text");
    StoredDeadLetter deadLetter =
        stored(outgoing(received(null, Arrays.copyOf(value, value.length - 1), null)));

    assertThat(deadLetter.json()).isNull();
    assertThat(isHidden(deadLetter, TABLE, user)).isTrue();
    assertThat(EmbeddedValues.of(value)).doesNotContain(user.substring(1));
    assertThat(EmbeddedValues.of(Producers.avro(schema(field("id", "'long'")), "'id':123456789")))
        .contains("123456789");
  }

  @Test
  void aUserInTheKeyIsFoundEvenInATombstone() {
    List<EventTable.Field> fields = new ArrayList<>(TABLE.fields());
    fields.set(0, new EventTable.Field("user_id", ValueType.STRING, Metadata.KEY));

    assertThat(
            isHidden(
                stored(outgoing(received("ann", null, null))),
                TABLE.with(Format.AVRO, fields, TABLE.options()),
                "ann"))
        .isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"\"ann\"", "\0\0\0\0\7\6ann"})
  void aUserInAJsonOrAvroKeyIsFound(String key) {
    List<EventTable.Field> fields = new ArrayList<>(TABLE.fields());
    fields.set(0, new EventTable.Field("user_id", ValueType.STRING, Metadata.KEY_FIELD + "id"));
    EventTable table = TABLE.with(Format.AVRO, fields, TABLE.options());
    StoredDeadLetter deadLetter = stored(outgoing(received(key, null, null)));

    assertThat(isHidden(deadLetter, table, "ann")).isTrue();
    assertThat(isHidden(deadLetter, table, "bob")).isFalse();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'after':{'id':7,'user_id':'ann','note':'bob'},'op':'u'}",
        "{'schema':{},'payload':{'before':{'user_id':'ann'},'after':{'user_id':'cy','note':'bob'}}}",
        "{'data':[{'user_id':'cy','note':'bob'}],'old':[{'user_id':'ann'}]}"
      })
  void aUserInAChangedRowIsFound(String change) {
    EventTable orders =
        Versions.table(
            Format.DEBEZIUM_JSON, Map.of(), Decoding.column("user_id", ValueType.STRING));
    StoredDeadLetter deadLetter = stored(outgoing(received(null, Versions.bytes(change), null)));

    assertThat(isHidden(deadLetter, orders, "ann")).isTrue();
    assertThat(isHidden(deadLetter, orders, "bob")).isFalse();
  }

  private static boolean isHidden(StoredDeadLetter deadLetter, EventTable table, String erased) {
    Erasures erasures =
        Erasures.NONE.with(
            List.of(new Erasure(Set.of(Erasures.hash(erased)), SENT + 1_000, Set.of(), Set.of())),
            1,
            0,
            Set.of());
    return new ErasedDeadLetters(erasures, table, Settings.DEFAULTS).covers(deadLetter, null, SENT);
  }

  private static byte[] value(String user, String note) throws IOException {
    return Producers.avro(SCHEMA, Producers.EVENT.replace("ann", user) + ",'note':'" + note + "'");
  }

  private static RawRecord received(String key, byte[] value, byte[] header) {
    return RecordHeaders.read(
        consumed(
            new ProducerRecord<>(
                "t",
                null,
                key == null ? null : key.getBytes(UTF_8),
                value,
                List.of(new RecordHeader("source", header))),
            2,
            7,
            SENT));
  }

  private static OutgoingDeadLetter outgoing(RawRecord record) {
    return OutgoingDeadLetter.of(
        new DeadLetter(
            new SourceRecord.Received(0, record, new Position(2, 7), SENT),
            new Rejection(Reason.WRONG_TYPE, "why"),
            ResendHistory.parse("7:a")));
  }

  private static StoredDeadLetter stored(OutgoingDeadLetter deadLetter) {
    return StoredDeadLetter.read(
            consumed(deadLetter.toRecord("t.dead-letters", "main"), 0, 55, SENT + 55),
            "main",
            false)
        .orElseThrow()
        .readWith(new RecordContent(TABLE, BinaryDeadLettersTest.class.getClassLoader()));
  }

  private static ConsumerRecord<byte[], byte[]> consumed(
      ProducerRecord<byte[], byte[]> record, int partition, long offset, long time) {
    return new ConsumerRecord<>(
        record.topic(),
        partition,
        offset,
        time,
        TimestampType.LOG_APPEND_TIME,
        0,
        0,
        record.key(),
        record.value(),
        record.headers(),
        Optional.empty());
  }
}
