package dev.footfall.pipeline.deadletter;

import dev.footfall.event.Envelope;
import dev.footfall.event.Position;
import dev.footfall.event.RawRecord;
import dev.footfall.format.RecordContent;
import dev.footfall.pipeline.topic.RecordHeaders;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * A dead letter that has been read back from the dead-letter topic.
 *
 * @param copy the record that a resend would publish
 * @param resendable whether the copy is the complete original record, so that corrected definitions
 *     could accept it. This is false for an event table's tombstone, a truncated value, and a row
 *     that could not be read from its file.
 * @param json the fields of a binary record as JSON, if they have been read
 */
public record StoredDeadLetter(
    String reason,
    String detail,
    Position position,
    ResendHistory history,
    RawRecord copy,
    boolean resendable,
    @Nullable String json) {
  private static final Pattern POSITION = Pattern.compile("(\\d{1,9})@(\\d{1,18})");

  /** Returns this dead letter with its {@link #json}. */
  StoredDeadLetter readWith(RecordContent content) {
    return new StoredDeadLetter(
        reason, detail, position, history, copy, resendable, content.json(copy).orElse(null));
  }

  /** Parses a Kafka record. Returns empty if it is not a dead letter of the given pipeline. */
  static Optional<StoredDeadLetter> read(
      ConsumerRecord<byte[], byte[]> record, String pipeline, boolean keyed) {
    UnaryOperator<String> header =
        name -> Objects.requireNonNullElse(RecordHeaders.text(record.headers(), name), "");
    Matcher position = POSITION.matcher(header.apply(DeadLetterSink.POSITION));
    ResendHistory history = ResendHistory.parse(header.apply(RecordHeaders.RESEND_HISTORY));
    if (!pipeline.equals(header.apply(DeadLetterSink.PIPELINE))
        || !position.matches()
        || history.isEmpty()) {
      return Optional.empty();
    }
    RawRecord original = RecordHeaders.read(record);
    // A dead letter from an earlier release has only its own metadata.
    boolean hasEnvelope = !header.apply(RecordHeaders.ORIGINAL).isEmpty();
    return Optional.of(
        new StoredDeadLetter(
            header.apply(DeadLetterSink.REASON),
            header.apply(DeadLetterSink.DETAIL),
            new Position(Integer.parseInt(position.group(1)), Long.parseLong(position.group(2))),
            history,
            new RawRecord(
                record.value(),
                header.apply(DeadLetterSink.PLACE),
                null,
                history.toString(),
                original.columns(),
                original.textRow(),
                hasEnvelope ? original.envelope() : Envelope.NONE),
            (record.value() != null || keyed)
                && header.apply(DeadLetterSink.CUT_FROM).isEmpty()
                && header.apply(RecordHeaders.FAULT).isEmpty(),
            null));
  }
}
