package dev.footfall.pipeline.deadletter;

import dev.footfall.config.Settings;
import org.apache.flink.api.connector.sink2.InitContext;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;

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

  private record Letters(Settings settings, String topic, String pipeline)
      implements Sink<DeadLetter> {
    @Override
    @SuppressWarnings("deprecation") // Flink 1.20 leaves this form abstract.
    public SinkWriter<DeadLetter> createWriter(InitContext context) {
      return new DeadLetterWriter(settings, topic, pipeline, context.metricGroup());
    }
  }

  private DeadLetterSink() {}

  public static Sink<DeadLetter> create(Settings settings, String topic, String pipeline) {
    return new Letters(settings, topic, pipeline);
  }
}
