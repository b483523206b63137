package dev.footfall.pipeline.wire;

import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import org.apache.flink.api.common.ExecutionConfig;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.jspecify.annotations.Nullable;

/** The Flink type information for an immutable record that a {@link Codec} serializes. */
public final class WireType<T> extends TypeInformation<T> {
  private static final long serialVersionUID = 1L;

  private record Chained<T>(String name) implements Codec<T> {
    @Override
    public void write(T record, ByteWriter out) {
      throw unchained();
    }

    @Override
    public T read(ByteReader in) {
      throw unchained();
    }

    private IllegalStateException unchained() {
      return new IllegalStateException(name + " passes only between chained operators");
    }
  }

  private final Class<T> type;
  private final Codec<T> codec;

  public WireType(Class<T> type, Codec<T> codec) {
    this.type = type;
    this.codec = codec;
  }

  /**
   * Returns the type of a record that passes only between chained operators, and so needs no codec.
   * Serializing a record of this type throws an exception.
   */
  public static <T> WireType<T> chained(Class<T> type) {
    return new WireType<>(type, new Chained<>(type.getSimpleName()));
  }

  @Override
  @SuppressWarnings("deprecation") // Abstract in Flink 1.20; the newer overload calls it.
  public TypeSerializer<T> createSerializer(ExecutionConfig config) {
    return new WireSerializer<>(codec);
  }

  @Override
  public Class<T> getTypeClass() {
    return type;
  }

  @Override
  public boolean isBasicType() {
    return false;
  }

  @Override
  public boolean isTupleType() {
    return false;
  }

  @Override
  public boolean isKeyType() {
    return false;
  }

  @Override
  public int getArity() {
    return 1;
  }

  @Override
  public int getTotalFields() {
    return 1;
  }

  @Override
  public boolean canEqual(Object other) {
    return other instanceof WireType;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof WireType<?> wire && codec.equals(wire.codec);
  }

  @Override
  public int hashCode() {
    return codec.hashCode();
  }

  @Override
  public String toString() {
    return type.getSimpleName();
  }
}
