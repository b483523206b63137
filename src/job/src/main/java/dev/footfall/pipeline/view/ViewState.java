package dev.footfall.pipeline.view;

import dev.footfall.FootfallException;
import dev.footfall.pipeline.runtime.ViewClock;
import dev.footfall.pipeline.wire.Texts;
import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import dev.footfall.window.Slots;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The operator state of a window task. It is union state, so every task receives all tasks' entries
 * on a restore, and only the first task's entry holds the slots. The bytes are part of the
 * savepoint format.
 *
 * @param scannedAt the wall time at which the last complete key scan began
 * @param revision the revision that all the task's rows have
 * @param format1Slots the slots below this number have state from savepoint format 1
 * @param retractions see {@link RetractionTracker}
 */
record ViewState(
    ViewClock.Anchor clock,
    long scannedAt,
    long revision,
    Slots slots,
    int format1Slots,
    Map<String, List<String>> retractions) {
  private static final int VERSION = 2;

  static ViewState initial(long wall) {
    return new ViewState(ViewClock.Anchor.NONE, wall, 0, Slots.NONE, 0, Map.of());
  }

  /** Returns the state for a task that takes over keys from both entries. */
  ViewState merge(ViewState other) {
    Map<String, List<String>> applied = new HashMap<>(retractions);
    applied.putAll(other.retractions);
    return new ViewState(
        clock.later(other.clock),
        Math.min(scannedAt, other.scannedAt),
        Math.min(revision, other.revision),
        slots.next() >= other.slots.next() ? slots : other.slots,
        Math.max(format1Slots, other.format1Slots),
        applied);
  }

  byte[] toBytes() {
    ByteWriter out = new ByteWriter().write(VERSION);
    out.writeOrdered(clock.instant()).writeOrdered(clock.wall()).writeOrdered(scannedAt);
    out.writeOrdered(revision);
    out.writeUnsigned(slots.next()).writeUnsigned(slots.byFingerprint().size());
    new TreeMap<>(slots.byFingerprint())
        .forEach((fingerprint, slot) -> Texts.write(fingerprint, out.writeUnsigned(slot)));
    out.writeUnsigned(format1Slots);
    new TreeMap<>(retractions)
        .forEach(
            (id, remaining) -> {
              Texts.write(id, out);
              out.writeUnsigned(remaining.size());
              remaining.forEach(measure -> Texts.write(measure, out));
            });
    return out.toArray();
  }

  static ViewState of(byte[] bytes) {
    ByteReader in = ByteReader.of(bytes);
    int version = in.read();
    if (version < 1 || version > VERSION) {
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
    int format1Slots = version == 1 ? next : in.readCount();
    Map<String, List<String>> retractions = new HashMap<>();
    while (in.hasMore()) {
      retractions.put(
          Texts.read(in), Stream.generate(() -> Texts.read(in)).limit(in.readCount()).toList());
    }
    return new ViewState(
        clock, scannedAt, revision, new Slots(slots, next), format1Slots, retractions);
  }
}
