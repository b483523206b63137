package dev.footfall.pipeline.wire;

import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import java.io.Serializable;

/** The bytes of an immutable record on the network. Holds no scratch space. */
public interface Codec<T> extends Serializable {
  void write(T record, ByteWriter out);

  T read(ByteReader in);
}
