package dev.footfall.pipeline.topic;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.footfall.event.Envelope;
import dev.footfall.event.RawRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/**
 * Converts between a {@link RawRecord} and a Kafka record. The record's bytes are the Kafka value,
 * and each of its other components is a header in UTF-8.
 *
 * <p>A dead letter and its resent copy have keys and timestamps of their own, so they carry the
 * original's in headers.
 */
public final class RecordHeaders {
  public static final String ORIGIN = "footfall.origin";
  public static final String FAULT = "footfall.fault";
  public static final String RESEND_HISTORY = "footfall.trail";
  public static final String COLUMNS = "footfall.columns";
  private static final String TEXT_ROW = "footfall.text-row";
  private static final String KEY = "footfall.key";

  /** The original's topic, partition and offset, with spaces between them. */
  public static final String ORIGINAL = "footfall.original";

  private static final Pattern PLACE = Pattern.compile("(\\S+) (\\d{1,9}) (\\d{1,18})");

  /** It overrides the Kafka timestamp, which a topic with append times does not leave alone. */
  private static final String TIMESTAMP = "footfall.timestamp";

  private RecordHeaders() {}

  /** This is the per-event path. */
  public static RawRecord read(ConsumerRecord<byte[], byte[]> record) {
    String origin = null;
    String fault = null;
    String history = null;
    String columns = null;
    boolean textRow = false;
    byte[] key = null;
    long timestamp = record.timestamp();
    Envelope.Place place = new Envelope.Place(record.topic(), record.partition(), record.offset());
    List<Envelope.Header> others = List.of();
    for (Header header : record.headers()) {
      switch (header.key()) {
        case ORIGIN -> origin = text(header);
        case FAULT -> fault = text(header);
        case RESEND_HISTORY -> history = text(header);
        case COLUMNS -> columns = text(header);
        case TEXT_ROW -> textRow = true;
        case KEY -> key = header.value();
        case TIMESTAMP -> timestamp = NumberUtils.toLong(text(header), timestamp);
        case ORIGINAL -> place = place(text(header), place);
        default -> {
          if (!header.key().startsWith(Envelope.OWN_HEADERS)) {
            others = others.isEmpty() ? new ArrayList<>() : others;
            others.add(new Envelope.Header(header.key(), header.value()));
          }
        }
      }
    }
    Envelope envelope =
        new Envelope(history == null ? record.key() : key, others, timestamp, place);
    return new RawRecord(record.value(), origin, fault, history, columns, textRow, envelope);
  }

  public static ProducerRecord<byte[], byte[]> write(
      String topic, byte @Nullable [] key, RawRecord record) {
    long timestamp = record.envelope().timestamp();
    ProducerRecord<byte[], byte[]> written =
        new ProducerRecord<>(topic, null, timestamp < 0 ? null : timestamp, key, record.value());
    add(written.headers(), ORIGIN, record.origin());
    add(written.headers(), FAULT, record.fault());
    add(written.headers(), RESEND_HISTORY, record.resendHistory());
    addContent(written.headers(), record);
    return written;
  }

  /** Adds the headers without which the record would not be read in the same way again. */
  public static void addContent(Headers headers, RawRecord record) {
    Envelope envelope = record.envelope();
    Envelope.Place place = envelope.place();
    add(headers, COLUMNS, record.columns());
    add(headers, TEXT_ROW, record.textRow() ? "true" : null);
    add(
        headers,
        TIMESTAMP,
        place == null && envelope.timestamp() < 0 ? null : Long.toString(envelope.timestamp()));
    if (place != null) {
      add(headers, ORIGINAL, place.topic() + " " + place.partition() + " " + place.offset());
      if (envelope.key() != null) {
        headers.add(KEY, envelope.key());
      }
    }
    envelope.headers().forEach(header -> headers.add(header.name(), header.value()));
  }

  private static Envelope.Place place(@Nullable String text, Envelope.Place otherwise) {
    Matcher parts = PLACE.matcher(Objects.toString(text, ""));
    return parts.matches()
        ? new Envelope.Place(
            parts.group(1), Integer.parseInt(parts.group(2)), Long.parseLong(parts.group(3)))
        : otherwise;
  }

  private static void add(Headers headers, String name, @Nullable String text) {
    if (text != null) {
      headers.add(name, text.getBytes(UTF_8));
    }
  }

  public static @Nullable String text(Headers headers, String name) {
    Header header = headers.lastHeader(name);
    return header == null ? null : text(header);
  }

  private static @Nullable String text(Header header) {
    return header.value() == null ? null : new String(header.value(), UTF_8);
  }
}
