package dev.footfall.pipeline.deadletter;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.footfall.event.Envelope;
import dev.footfall.event.Limits;
import dev.footfall.event.Position;
import dev.footfall.event.RawRecord;
import dev.footfall.event.Reason;
import dev.footfall.pipeline.topic.RecordHeaders;
import java.util.Arrays;
import java.util.Objects;
import java.util.Optional;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/**
 * A dead letter in the form that is sent to Kafka, which can be truncated if it is too large. Only
 * the broker can tell whether a dead letter fits, because its limit applies to compressed bytes.
 * The writer therefore shortens and resends a dead letter each time Kafka refuses it.
 *
 * @param unreadable whether the record is a placeholder for a row that could not be read from its
 *     file
 * @param content the record, for what came with its value: its key, its headers and the names of
 *     CSV cells
 * @param cut whether the value has been truncated, or the content left out
 * @param originalLength the length of the record's value before any truncation
 * @param value the record's value, possibly truncated
 */
@SuppressWarnings("ArrayRecordComponent")
record OutgoingDeadLetter(
    Position position,
    Reason reason,
    ResendHistory history,
    boolean unreadable,
    RawRecord content,
    boolean cut,
    int originalLength,
    byte @Nullable [] value,
    String detail,
    String place) {
  private static final int MAX_PLACE_LENGTH = 4096;
  private static final String ELLIPSIS = "...";

  static OutgoingDeadLetter of(DeadLetter deadLetter) {
    RawRecord original = deadLetter.received().record();
    byte[] value = original.value();
    return new OutgoingDeadLetter(
        deadLetter.received().position(),
        deadLetter.rejection().reason(),
        deadLetter.history(),
        original.fault() != null,
        original,
        value != null && value.length > Limits.RECORD_BYTES,
        value == null ? 0 : value.length,
        truncate(value, Limits.RECORD_BYTES),
        deadLetter.rejection().detail(),
        truncate(deadLetter.received().place(), MAX_PLACE_LENGTH));
  }

  /** Returns the length of the longest of the parts that can be truncated. */
  int longestPart() {
    return Math.max(
        Math.max(value == null ? 0 : value.length, contentSize()),
        Math.max(detail.length(), place.length()));
  }

  /**
   * Returns this dead letter with every part truncated to half the length of the longest one, or
   * empty if nothing is left to truncate.
   */
  Optional<OutgoingDeadLetter> shortened() {
    int maxLength = longestPart() / 2;
    boolean cuts = maxLength < Math.max(originalLength, contentSize());
    return longestPart() == 0
        ? Optional.empty()
        : Optional.of(
            new OutgoingDeadLetter(
                position,
                reason,
                history,
                unreadable,
                maxLength < contentSize() ? withoutContent() : content,
                cut || cuts,
                originalLength,
                truncate(value, maxLength),
                truncate(detail, maxLength),
                truncate(place, maxLength)));
  }

  ProducerRecord<byte[], byte[]> toRecord(String topic, String pipeline) {
    ProducerRecord<byte[], byte[]> record = new ProducerRecord<>(topic, bytes(position), value);
    record
        .headers()
        .add(DeadLetterSink.REASON, bytes(reason.code()))
        .add(DeadLetterSink.DETAIL, bytes(detail))
        .add(DeadLetterSink.POSITION, bytes(position))
        .add(DeadLetterSink.PLACE, bytes(place))
        .add(DeadLetterSink.PIPELINE, bytes(pipeline))
        .add(RecordHeaders.RESEND_HISTORY, bytes(history));
    RecordHeaders.addContent(record.headers(), content);
    if (unreadable) {
      record.headers().add(RecordHeaders.FAULT, bytes(reason.code()));
    }
    if (cut) {
      record.headers().add(DeadLetterSink.CUT_FROM, bytes(originalLength));
    }
    return record;
  }

  private int contentSize() {
    return content.envelope().size() + Objects.toString(content.columns(), "").length();
  }

  private RawRecord withoutContent() {
    return content.withColumns(null).withEnvelope(Envelope.NONE);
  }

  private static byte @Nullable [] truncate(byte @Nullable [] value, int maxLength) {
    return value == null || value.length <= maxLength ? value : Arrays.copyOf(value, maxLength);
  }

  private static String truncate(String text, int maxLength) {
    if (text.length() <= maxLength) {
      return text;
    }
    return maxLength < ELLIPSIS.length()
        ? ""
        : text.substring(0, maxLength - ELLIPSIS.length()) + ELLIPSIS;
  }

  private static byte[] bytes(Object value) {
    return value.toString().getBytes(UTF_8);
  }
}
