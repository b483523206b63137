package dev.footfall.pipeline.deadletter;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.footfall.event.Limits;
import dev.footfall.event.Position;
import dev.footfall.event.RawRecord;
import dev.footfall.event.Reason;
import dev.footfall.pipeline.topic.RecordHeaders;
import java.util.Arrays;
import java.util.Optional;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/**
 * A dead letter on its way to Kafka. Only the broker knows whether a letter fits, since its limit
 * is on compressed bytes, so one that is refused is shortened and sent again.
 *
 * @param value the start of the record's value
 * @param originalLength the length of the whole value
 * @param columns the names that came with a CSV record
 * @param unreadable whether the record stands for a row that could not be read from its file
 */
@SuppressWarnings("ArrayRecordComponent")
record OutgoingDeadLetter(
    Position position,
    Reason reason,
    ResendHistory trail,
    boolean unreadable,
    @Nullable String columns,
    int originalLength,
    byte @Nullable [] value,
    String detail,
    String place) {
  private static final int LONGEST_PLACE = 4096;
  private static final String ELLIPSIS = "...";

  static OutgoingDeadLetter of(DeadLetter letter) {
    RawRecord original = letter.received().record();
    byte[] value = original.value();
    return new OutgoingDeadLetter(
        letter.received().position(),
        letter.rejection().reason(),
        letter.trail(),
        original.fault() != null,
        original.columns(),
        value == null ? 0 : value.length,
        cut(value, Limits.RECORD_BYTES),
        letter.rejection().detail(),
        cut(letter.received().place(), LONGEST_PLACE));
  }

  /** The length of the longest part that can be cut. */
  int longestPart() {
    return Math.max(value == null ? 0 : value.length, Math.max(detail.length(), place.length()));
  }

  /** This letter with its longest parts halved; empty if nothing is left to cut. */
  Optional<OutgoingDeadLetter> shortened() {
    int most = longestPart() / 2;
    return longestPart() == 0
        ? Optional.empty()
        : Optional.of(
            new OutgoingDeadLetter(
                position,
                reason,
                trail,
                unreadable,
                most < originalLength || most == 0 ? null : columns,
                originalLength,
                cut(value, most),
                cut(detail, most),
                cut(place, most)));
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
        .add(RecordHeaders.TRAIL, bytes(trail));
    if (columns != null) {
      record.headers().add(RecordHeaders.COLUMNS, bytes(columns));
    }
    if (unreadable) {
      record.headers().add(RecordHeaders.FAULT, bytes(reason.code()));
    }
    if (value != null && value.length < originalLength) {
      record.headers().add(DeadLetterSink.CUT_FROM, bytes(originalLength));
    }
    return record;
  }

  private static byte @Nullable [] cut(byte @Nullable [] value, int most) {
    return value == null || value.length <= most ? value : Arrays.copyOf(value, most);
  }

  private static String cut(String text, int most) {
    if (text.length() <= most) {
      return text;
    }
    return most < ELLIPSIS.length() ? "" : text.substring(0, most - ELLIPSIS.length()) + ELLIPSIS;
  }

  private static byte[] bytes(Object value) {
    return value.toString().getBytes(UTF_8);
  }
}
