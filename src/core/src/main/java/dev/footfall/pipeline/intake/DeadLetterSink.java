package dev.footfall.pipeline.intake;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.footfall.config.Settings;
import dev.footfall.event.Limits;
import dev.footfall.event.RawRecord;
import dev.footfall.pipeline.topic.RecordHeaders;
import java.io.IOException;
import java.util.Arrays;
import org.apache.flink.api.connector.sink2.InitContext;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.connector.kafka.sink.KafkaRecordSerializationSchema;
import org.apache.flink.connector.kafka.sink.KafkaSink;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Writes dead letters to their topic, at least once. The value is the record's own bytes, the key
 * is its position, and the headers say why it was rejected.
 */
public final class DeadLetterSink {
  public static final String REASON = "footfall.reason";
  public static final String DETAIL = "footfall.detail";
  public static final String POSITION = "footfall.position";
  public static final String PLACE = "footfall.place";
  public static final String PIPELINE = "footfall.pipeline";

  /** The original length of a value that had to be cut to fit. */
  public static final String CUT_FROM = "footfall.cut-from";

  private static final int LONGEST_PLACE = 4096;

  private record Format(String topic, String pipeline)
      implements KafkaRecordSerializationSchema<DeadLetter> {
    @Override
    public ProducerRecord<byte[], byte[]> serialize(
        DeadLetter letter, KafkaSinkContext context, @Nullable Long timestamp) {
      RawRecord original = letter.received().record();
      byte[] value = original.value();
      boolean cut = value != null && value.length > Limits.RECORD_BYTES;
      byte[] position = bytes(letter.received().position());
      ProducerRecord<byte[], byte[]> record =
          new ProducerRecord<>(
              topic, position, cut ? Arrays.copyOf(value, Limits.RECORD_BYTES) : value);
      String place = letter.place();
      record
          .headers()
          .add(REASON, bytes(letter.rejection().reason().code()))
          .add(DETAIL, bytes(letter.rejection().detail()))
          .add(POSITION, position)
          .add(PLACE, bytes(place.substring(0, Math.min(place.length(), LONGEST_PLACE))))
          .add(PIPELINE, bytes(pipeline))
          .add(RecordHeaders.TRAIL, bytes(letter.trail()));
      if (original.fault() != null) {
        record.headers().add(RecordHeaders.FAULT, bytes(letter.rejection().reason().code()));
      }
      if (value != null && cut) {
        record.headers().add(CUT_FROM, bytes(value.length));
      }
      return record;
    }

    private static byte[] bytes(Object value) {
      return value.toString().getBytes(UTF_8);
    }
  }

  /** Kafka's sink without its committer, which has nothing to do and warns at every checkpoint. */
  private record WriterOnly(KafkaSink<DeadLetter> kafka) implements Sink<DeadLetter> {
    @Override
    @SuppressWarnings("deprecation") // The form that the connector has.
    public SinkWriter<DeadLetter> createWriter(InitContext context) throws IOException {
      return kafka.createWriter(context);
    }
  }

  private DeadLetterSink() {}

  public static Sink<DeadLetter> create(Settings settings, String topic, String pipeline) {
    return new WriterOnly(
        KafkaSink.<DeadLetter>builder()
            .setKafkaProducerConfig(settings.kafka())
            .setDeliveryGuarantee(DeliveryGuarantee.AT_LEAST_ONCE)
            .setRecordSerializer(new Format(topic, pipeline))
            .build());
  }
}
