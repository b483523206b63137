package dev.footfall.pipeline.source;

import dev.footfall.pipeline.wire.Texts;
import dev.footfall.store.meta.StoredStream;
import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import java.io.IOException;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/**
 * Wraps a serializer of the Kafka source's state, and stores the topic and its origin with the
 * state. An origin identifies one topic from its creation to its deletion.
 *
 * <p>If the pipeline has moved to another topic, or if its topic was deleted and recreated, the
 * saved offsets are meaningless. This serializer drops them on restore.
 */
final class OriginSerializer<T> implements SimpleVersionedSerializer<T> {
  /**
   * This number is added to the connector's own version. State in savepoint format 1 has the
   * connector's version alone, and no origin.
   */
  private static final int WITH_ORIGIN = 1_000;

  private final SimpleVersionedSerializer<T> connector;
  private final String origin;
  private final String topic;
  private final T dropped;

  /** Creates a serializer that returns {@code dropped} for state of another origin or topic. */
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
