package dev.footfall.pipeline.wire;

import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import java.io.Serializable;

/**
 * Converts an immutable record to and from the bytes that are sent between tasks. A codec must hold
 * no buffers or other mutable state, because the copies of a serializer share it across threads.
 */
public interface Codec<T> extends Serializable {
  void write(T record, ByteWriter out);

  T read(ByteReader in);
}
