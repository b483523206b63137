package dev.footfall.pipeline.deadletter;

import dev.footfall.config.Settings;
import java.io.IOException;
import java.util.List;
import org.apache.flink.api.connector.sink2.InitContext;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;

/**
 * Writes dead letters to their table's dead-letter topic, at least once. The value is the rejected
 * record's bytes, the key is its position in the event topic, and the headers say why it was
 * rejected.
 */
public final class DeadLetterSink {
  static final String REASON = "footfall.reason";
  static final String DETAIL = "footfall.detail";
  static final String POSITION = "footfall.position";
  static final String PLACE = "footfall.place";
  static final String PIPELINE = "footfall.pipeline";

  /** The header that gives a value's original length, if the value had to be truncated. */
  static final String CUT_FROM = "footfall.cut-from";

  private record TopicSink(Settings settings, List<String> topics, String pipeline)
      implements Sink<DeadLetter> {
    @Override
    @SuppressWarnings("deprecation") // Flink 1.20 leaves this overload abstract.
    public SinkWriter<DeadLetter> createWriter(InitContext context) {
      return new ByTable(
          topics.stream()
              .map(topic -> new DeadLetterWriter(settings, topic, pipeline, context.metricGroup()))
              .toList());
    }
  }

  private record ByTable(List<DeadLetterWriter> writers) implements SinkWriter<DeadLetter> {
    @Override
    public void write(DeadLetter deadLetter, Context context) throws IOException {
      writers.get(deadLetter.received().table()).write(deadLetter, context);
    }

    @Override
    public void flush(boolean endOfInput) throws IOException {
      for (DeadLetterWriter writer : writers) {
        writer.flush(endOfInput);
      }
    }

    @Override
    public void close() {
      writers.forEach(DeadLetterWriter::close);
    }
  }

  private DeadLetterSink() {}

  /** Creates the sink. It takes the dead-letter topic of each table, in the definitions' order. */
  public static Sink<DeadLetter> create(Settings settings, List<String> topics, String pipeline) {
    return new TopicSink(settings, topics, pipeline);
  }
}
