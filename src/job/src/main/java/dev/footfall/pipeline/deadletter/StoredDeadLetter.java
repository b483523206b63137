package dev.footfall.pipeline.deadletter;

import dev.footfall.event.Position;
import dev.footfall.event.RawRecord;
import dev.footfall.pipeline.topic.RecordHeaders;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * A dead letter as read back from its topic.
 *
 * @param copy what would be sent again
 * @param whole whether that is a record that other definitions could accept
 */
public record StoredDeadLetter(
    String reason,
    String detail,
    Position position,
    ResendHistory trail,
    RawRecord copy,
    boolean whole) {
  private static final Pattern POSITION = Pattern.compile("(\\d{1,9})@(\\d{1,18})");

  /** Empty for a record that is not one of the pipeline's letters. */
  static Optional<StoredDeadLetter> read(ConsumerRecord<byte[], byte[]> record, String pipeline) {
    UnaryOperator<String> header =
        name -> Objects.requireNonNullElse(RecordHeaders.text(record.headers(), name), "");
    Matcher position = POSITION.matcher(header.apply(DeadLetterSink.POSITION));
    ResendHistory trail = ResendHistory.parse(header.apply(RecordHeaders.TRAIL));
    if (!pipeline.equals(header.apply(DeadLetterSink.PIPELINE))
        || !position.matches()
        || trail.isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(
        new StoredDeadLetter(
            header.apply(DeadLetterSink.REASON),
            header.apply(DeadLetterSink.DETAIL),
            new Position(Integer.parseInt(position.group(1)), Long.parseLong(position.group(2))),
            trail,
            new RawRecord(
                record.value(),
                header.apply(DeadLetterSink.PLACE),
                null,
                trail.toString(),
                RecordHeaders.text(record.headers(), RecordHeaders.COLUMNS)),
            record.value() != null
                && header.apply(DeadLetterSink.CUT_FROM).isEmpty()
                && header.apply(RecordHeaders.FAULT).isEmpty()));
  }
}
