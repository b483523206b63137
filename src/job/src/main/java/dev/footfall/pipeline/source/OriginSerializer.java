package dev.footfall.pipeline.source;

import dev.footfall.pipeline.wire.Texts;
import dev.footfall.store.meta.StoredStream;
import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import java.io.IOException;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/**
 * Stores a part of the Kafka source's state with the log that its offsets are of. When a pipeline
 * has moved to another topic, or its topic was made anew, the old offsets mean nothing and are
 * dropped.
 */
final class OriginSerializer<T> implements SimpleVersionedSerializer<T> {
  /** Added to the connector's own version. State of format 1 has only that, and no origin. */
  private static final int WITH_ORIGIN = 1_000;

  private final SimpleVersionedSerializer<T> connector;
  private final String origin;
  private final String topic;
  private final T dropped;

  /** State of another log reads as {@code dropped}. */
  OriginSerializer(SimpleVersionedSerializer<T> connector, String origin, String topic, T dropped) {
    this.connector = connector;
    this.origin = origin;
    this.topic = topic;
    this.dropped = dropped;
  }

  @Override
  public int getVersion() {
    return WITH_ORIGIN + connector.getVersion();
  }

  @Override
  public byte[] serialize(T state) throws IOException {
    ByteWriter out = new ByteWriter();
    Texts.write(origin, out);
    Texts.write(topic, out);
    return out.write(connector.serialize(state)).toArray();
  }

  @Override
  public T deserialize(int version, byte[] bytes) throws IOException {
    if (version < WITH_ORIGIN) {
      return origin.equals(StoredStream.layout1Origin(topic))
          ? connector.deserialize(version, bytes)
          : dropped;
    }
    ByteReader in = ByteReader.of(bytes);
    return origin.equals(Texts.read(in)) && topic.equals(Texts.read(in))
        ? connector.deserialize(version - WITH_ORIGIN, in.readRest())
        : dropped;
  }
}
