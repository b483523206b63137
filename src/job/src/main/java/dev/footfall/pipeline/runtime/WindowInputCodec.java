package dev.footfall.pipeline.runtime;

import dev.footfall.pipeline.wire.Codec;
import dev.footfall.pipeline.wire.Texts;
import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import dev.footfall.window.AggregateInput;
import java.util.BitSet;

/** Serializes a {@link WindowInput} for the network. This is the per-event path. */
public record WindowInputCodec() implements Codec<WindowInput> {
  private static final int LIVE = 0;
  private static final int PAST = 1;
  private static final int REWRITE = 2;
  private static final int BEGIN = 3;
  private static final int END = 4;
  private static final int ORPHAN = 5;

  @Override
  public void write(WindowInput record, ByteWriter out) {
    Texts.write(record.key(), out);
    if (record instanceof WindowInput.Live live) {
      live.event().write(out.write(LIVE));
      out.writeOrdered(live.waitingSince());
    } else if (record instanceof WindowInput.Past past) {
      past.event().write(out.write(PAST));
      out.writeSized(past.measures().toByteArray());
    } else if (record instanceof WindowInput.Begin begin) {
      out.write(BEGIN).writeOrdered(begin.revision()).write(begin.fresh() ? 1 : 0);
      out.writeSized(begin.filling().toByteArray());
      out.writeOrdered(begin.clock().instant()).writeOrdered(begin.clock().wall());
    } else if (record instanceof WindowInput.End end) {
      out.write(END).writeUnsigned(end.senders());
    } else {
      out.write(record instanceof WindowInput.Orphan ? ORPHAN : REWRITE);
    }
  }

  @Override
  public WindowInput read(ByteReader in) {
    String key = Texts.read(in);
    return switch (in.read()) {
      case LIVE -> new WindowInput.Live(AggregateInput.read(key, in), in.readOrdered());
      case PAST ->
          new WindowInput.Past(AggregateInput.read(key, in), BitSet.valueOf(in.readSized()));
      case BEGIN ->
          new WindowInput.Begin(
              key,
              in.readOrdered(),
              in.read() == 1,
              BitSet.valueOf(in.readSized()),
              new ViewClock.Anchor(in.readOrdered(), in.readOrdered()));
      case END -> new WindowInput.End(key, in.readCount());
      case ORPHAN -> new WindowInput.Orphan(key);
      default -> new WindowInput.Rewrite(key);
    };
  }
}
