package dev.footfall.pipeline.topic;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.footfall.event.RawRecord;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/**
 * Converts between a {@link RawRecord} and a Kafka record. The record's bytes are the Kafka value,
 * and each of its other components is a header in UTF-8.
 */
public final class RecordHeaders {
  public static final String ORIGIN = "footfall.origin";
  public static final String FAULT = "footfall.fault";
  public static final String RESEND_HISTORY = "footfall.trail";

  public static final String COLUMNS = "footfall.columns";

  private RecordHeaders() {}

  public static RawRecord read(ConsumerRecord<byte[], byte[]> record) {
    Headers headers = record.headers();
    return new RawRecord(
            record.value(),
            text(headers, ORIGIN),
            text(headers, FAULT),
            text(headers, RESEND_HISTORY))
        .withColumns(text(headers, COLUMNS));
  }

  public static ProducerRecord<byte[], byte[]> write(
      String topic, byte @Nullable [] key, RawRecord record) {
    ProducerRecord<byte[], byte[]> written = new ProducerRecord<>(topic, key, record.value());
    add(written.headers(), ORIGIN, record.origin());
    add(written.headers(), FAULT, record.fault());
    add(written.headers(), RESEND_HISTORY, record.resendHistory());
    add(written.headers(), COLUMNS, record.columns());
    return written;
  }

  private static void add(Headers headers, String name, @Nullable String text) {
    if (text != null) {
      headers.add(name, text.getBytes(UTF_8));
    }
  }

  public static @Nullable String text(Headers headers, String name) {
    Header header = headers.lastHeader(name);
    return header == null || header.value() == null ? null : new String(header.value(), UTF_8);
  }
}
