package dev.footfall.pipeline.view;

import dev.footfall.FootfallException;
import dev.footfall.pipeline.runtime.ViewClock;
import dev.footfall.pipeline.wire.Texts;
import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import dev.footfall.window.Slots;
import java.util.Map;
import java.util.TreeMap;

/**
 * What a window operator keeps beside its keys. Every task gets all tasks' entries on a restore, so
 * only the first task's holds the slots.
 *
 * @param sweptAt the wall time at which the last complete pass over all keys began
 * @param revision the one that all the task's rows have
 */
record ViewState(ViewClock.Anchor clock, long sweptAt, long revision, Slots slots) {
  private static final int VERSION = 1;

  static ViewState initial(long wall) {
    return new ViewState(ViewClock.Anchor.NONE, wall, 0, Slots.NONE);
  }

  /** The state for a task that takes over keys from both. */
  ViewState merge(ViewState other) {

    return new ViewState(
        clock.later(other.clock),
        Math.min(sweptAt, other.sweptAt),
        Math.min(revision, other.revision),
        slots.next() >= other.slots.next() ? slots : other.slots);
  }

  byte[] toBytes() {
    ByteWriter out = new ByteWriter().write(VERSION);
    out.writeOrdered(clock.instant()).writeOrdered(clock.wall()).writeOrdered(sweptAt);
    out.writeOrdered(revision);
    out.writeUnsigned(slots.next()).writeUnsigned(slots.byFingerprint().size());
    new TreeMap<>(slots.byFingerprint())
        .forEach((fingerprint, slot) -> Texts.write(fingerprint, out.writeUnsigned(slot)));
    return out.toArray();
  }

  static ViewState of(byte[] bytes) {
    ByteReader in = ByteReader.of(bytes);
    int version = in.read();
    if (version != VERSION) {
      throw new FootfallException(
          "The savepoint has state format " + version + "; restore it with a later Footfall.");
    }
    ViewClock.Anchor clock = new ViewClock.Anchor(in.readOrdered(), in.readOrdered());
    long sweptAt = in.readOrdered();
    long revision = in.readOrdered();
    int next = in.readCount();
    Map<String, Integer> slots = new TreeMap<>();
    for (int left = in.readCount(); left > 0; left--) {
      int slot = in.readCount();
      slots.put(Texts.read(in), slot);
    }
    return new ViewState(clock, sweptAt, revision, new Slots(slots, next));
  }
}
