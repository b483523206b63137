package dev.footfall.pipeline.runtime;

import dev.footfall.pipeline.wire.Codec;
import dev.footfall.pipeline.wire.Texts;
import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import dev.footfall.window.AggregateInput;
import dev.footfall.window.RowChange;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/** Serializes a {@link WindowInput} for the network. This is the per-event path. */
public record WindowInputCodec() implements Codec<WindowInput> {
  private static final int LIVE = 0;
  private static final int PAST = 1;
  private static final int REWRITE = 2;
  private static final int BEGIN = 3;
  private static final int END = 4;
  private static final int ORPHAN = 5;
  private static final int CHANGED = 6;

  @Override
  public void write(WindowInput record, ByteWriter out) {
    Texts.write(record.key(), out);
    if (record instanceof WindowInput.Live live) {
      live.event().write(out.write(LIVE));
      out.writeOrdered(live.waitingSince());
    } else if (record instanceof WindowInput.Changed changed) {
      writeChange(changed.change(), out.write(CHANGED));
      out.writeOrdered(changed.waitingSince());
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
      case CHANGED -> new WindowInput.Changed(readChange(key, in), in.readOrdered());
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

  private static void writeChange(RowChange change, ByteWriter out) {
    out.writeOrdered(change.since()).writeUnsigned(change.parts().size());
    for (RowChange.Part part : change.parts()) {
      part.input().write(out);
      BitSet measures = part.measures();
      out.write(part.enters() ? 1 : 0).write(measures == null ? 0 : 1);
      if (measures != null) {
        out.writeSized(measures.toByteArray());
      }
      out.writeOrdered(part.knownSince());
    }
  }

  private static RowChange readChange(String key, ByteReader in) {
    long since = in.readOrdered();
    int count = in.readCount();
    List<RowChange.Part> parts = new ArrayList<>(count);
    for (int i = 0; i < count; i++) {
      parts.add(
          new RowChange.Part(
              AggregateInput.read(key, in),
              in.read() == 1,
              in.read() == 0 ? null : BitSet.valueOf(in.readSized()),
              in.readOrdered()));
    }
    return new RowChange(key, since, parts);
  }
}
