package dev.footfall.pipeline.wire;

import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import java.io.IOException;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.jspecify.annotations.Nullable;

/**
 * Adapts a {@link Codec} to Flink's serializer interface. A record is written as a four-byte
 * length, followed by the codec's bytes. This is the per-event path.
 */
final class WireSerializer<T> extends TypeSerializer<T> {
  private static final long serialVersionUID = 1L;

  private final Codec<T> codec;
  private transient @Nullable ByteWriter writer;

  WireSerializer(Codec<T> codec) {
    this.codec = codec;
  }

  @Override
  public void serialize(T record, DataOutputView target) throws IOException {
    if (writer == null) {
      writer = new ByteWriter();
    }
    codec.write(record, writer.clear());
    target.writeInt(writer.size());
    target.write(writer.array(), 0, writer.size());
  }

  @Override
  public T deserialize(DataInputView source) throws IOException {
    byte[] bytes = new byte[source.readInt()];
    source.readFully(bytes);
    return codec.read(ByteReader.of(bytes));
  }

  @Override
  public T deserialize(T reuse, DataInputView source) throws IOException {
    return deserialize(source);
  }

  @Override
  public void copy(DataInputView source, DataOutputView target) throws IOException {
    int length = source.readInt();
    target.writeInt(length);
    target.write(source, length);
  }

  @Override
  public T copy(T from) {
    return from;
  }

  @Override
  public T copy(T from, T reuse) {
    return from;
  }

  @Override
  public boolean isImmutableType() {
    return true;
  }

  @Override
  public TypeSerializer<T> duplicate() {
    return new WireSerializer<>(codec);
  }

  @Override
  public @Nullable T createInstance() {
    return null;
  }

  @Override
  public int getLength() {
    return -1;
  }

  @Override
  public TypeSerializerSnapshot<T> snapshotConfiguration() {
    throw new UnsupportedOperationException("Records between operators are never kept in state");
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof WireSerializer<?> wire && codec.equals(wire.codec);
  }

  @Override
  public int hashCode() {
    return codec.hashCode();
  }
}
