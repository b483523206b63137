package dev.footfall.pipeline.view;

import dev.footfall.pipeline.wire.Codec;
import dev.footfall.pipeline.wire.Texts;
import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import dev.footfall.window.Contribution;

/** A {@link WindowInput} on the network. This is the per-event path. */
public record WindowInputCodec() implements Codec<WindowInput> {

  @Override
  public void write(WindowInput record, ByteWriter out) {
    WindowInput.Live live = (WindowInput.Live) record;
    Texts.write(live.key(), out);
    live.event().write(out);
    out.writeOrdered(live.waitingSince());
  }

  @Override
  public WindowInput read(ByteReader in) {
    return new WindowInput.Live(Contribution.read(Texts.read(in), in), in.readOrdered());
  }
}
