package dev.footfall.pipeline.view;

import dev.footfall.pipeline.wire.Codec;
import dev.footfall.pipeline.wire.Texts;
import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import dev.footfall.window.Contribution;
import org.jspecify.annotations.Nullable;

/** A {@link WindowInput} on the network. This is the per-event path. */
public record WindowInputCodec() implements Codec<WindowInput> {
  private static final byte[] EMPTY = {};

  @Override
  public void write(WindowInput record, ByteWriter out) {
    WindowInput.Live live = (WindowInput.Live) record;
    Texts.write(live.key(), out);
    writeInputs(live.event(), out);
    out.writeOrdered(live.waitingSince());
  }

  @Override
  public WindowInput read(ByteReader in) {
    return new WindowInput.Live(readInputs(Texts.read(in), in), in.readOrdered());
  }

  /** Writes all of a contribution but its key. */
  public static void writeInputs(Contribution event, ByteWriter out) {
    out.writeOrdered(event.time()).writeUnsigned(event.inputs().length);
    for (byte[] input : event.inputs()) {
      if (input == null) {
        out.write(0);
      } else {
        out.writeUnsigned(input.length + 1L).write(input);
      }
    }
  }

  public static Contribution readInputs(String key, ByteReader in) {
    long time = in.readOrdered();
    byte[] @Nullable [] inputs = new byte[in.readCount()][];
    for (int i = 0; i < inputs.length; i++) {
      int length = in.readCount() - 1;
      if (length >= 0) {
        inputs[i] = length == 0 ? EMPTY : in.read(length);
      }
    }
    return new Contribution(key, time, inputs);
  }
}
