package dev.footfall.window;

import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import org.jspecify.annotations.Nullable;

/**
 * What one event brings to one view.
 *
 * @param key as {@code ViewKey} gives it
 * @param inputs the encoded arguments for each of the view's {@link Inputs}; null where the filter
 *     fails or an argument is NULL
 */
@SuppressWarnings("ArrayRecordComponent")
public record AggregateInput(String key, long time, byte[] @Nullable [] inputs) {
  private static final byte[] EMPTY = {};

  /** Writes all but the key. These bytes are never stored. This is the per-event path. */
  public void write(ByteWriter out) {
    out.writeOrdered(time).writeUnsigned(inputs.length);
    for (byte[] input : inputs) {
      if (input == null) {
        out.write(0);
      } else {
        out.writeUnsigned(input.length + 1L).write(input);
      }
    }
  }

  public static AggregateInput read(String key, ByteReader in) {
    long time = in.readOrdered();
    byte[] @Nullable [] inputs = new byte[in.readCount()][];
    for (int i = 0; i < inputs.length; i++) {
      int length = in.readCount() - 1;
      if (length >= 0) {
        inputs[i] = length == 0 ? EMPTY : in.read(length);
      }
    }
    return new AggregateInput(key, time, inputs);
  }
}
