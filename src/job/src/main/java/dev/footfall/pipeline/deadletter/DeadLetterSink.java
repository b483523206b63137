package dev.footfall.pipeline.deadletter;

import dev.footfall.config.Settings;
import org.apache.flink.api.connector.sink2.InitContext;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;

/**
 * Writes dead letters to their Kafka topic, at least once. The value is the rejected record's
 * bytes, the key is its position in the event topic, and the headers say why it was rejected.
 */
public final class DeadLetterSink {
  static final String REASON = "footfall.reason";
  static final String DETAIL = "footfall.detail";
  static final String POSITION = "footfall.position";
  static final String PLACE = "footfall.place";
  static final String PIPELINE = "footfall.pipeline";

  /** The header that gives a value's original length, if the value had to be truncated. */
  static final String CUT_FROM = "footfall.cut-from";

  private record TopicSink(Settings settings, String topic, String pipeline)
      implements Sink<DeadLetter> {
    @Override
    @SuppressWarnings("deprecation") // Flink 1.20 leaves this overload abstract.
    public SinkWriter<DeadLetter> createWriter(InitContext context) {
      return new DeadLetterWriter(settings, topic, pipeline, context.metricGroup());
    }
  }

  private DeadLetterSink() {}

  public static Sink<DeadLetter> create(Settings settings, String topic, String pipeline) {
    return new TopicSink(settings, topic, pipeline);
  }
}
