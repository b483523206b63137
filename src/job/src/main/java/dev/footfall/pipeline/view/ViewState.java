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
 * The operator state of a window task. It is union state, so every task receives all tasks' entries
 * on a restore, and only the first task's entry holds the slots. The bytes are part of the
 * savepoint format.
 *
 * @param scannedAt the wall time at which the last complete key scan began
 * @param revision the revision that all the task's rows have
 */
record ViewState(ViewClock.Anchor clock, long scannedAt, long revision, Slots slots) {
  private static final int VERSION = 1;

  static ViewState initial(long wall) {
    return new ViewState(ViewClock.Anchor.NONE, wall, 0, Slots.NONE);
  }

  /** Returns the state for a task that takes over keys from both entries. */
  ViewState merge(ViewState other) {
    return new ViewState(
        clock.later(other.clock),
        Math.min(scannedAt, other.scannedAt),
        Math.min(revision, other.revision),
        slots.next() >= other.slots.next() ? slots : other.slots);
  }

  byte[] toBytes() {
    ByteWriter out = new ByteWriter().write(VERSION);
    out.writeOrdered(clock.instant()).writeOrdered(clock.wall()).writeOrdered(scannedAt);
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
    long scannedAt = in.readOrdered();
    long revision = in.readOrdered();
    int next = in.readCount();
    Map<String, Integer> slots = new TreeMap<>();
    for (int left = in.readCount(); left > 0; left--) {
      int slot = in.readCount();
      slots.put(Texts.read(in), slot);
    }
    return new ViewState(clock, scannedAt, revision, new Slots(slots, next));
  }
}
