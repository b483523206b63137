package dev.footfall.window;

import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import org.jspecify.annotations.Nullable;

/**
 * What one event contributes to one view. This is the record that is shuffled to the view's key.
 *
 * @param key the view's key, as {@code ViewKey} encodes it
 * @param inputs the encoded arguments for each of the view's {@link Inputs}. An element is null if
 *     the event fails that input's filter or an argument is NULL. The event's key in each inner
 *     grouping follows.
 */
@SuppressWarnings("ArrayRecordComponent")
public record AggregateInput(String key, long time, byte[] @Nullable [] inputs) {
  private static final byte[] EMPTY = {};

  /** Writes everything except the key. These bytes are never stored. This is the per-event path. */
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
