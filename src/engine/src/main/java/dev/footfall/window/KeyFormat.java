package dev.footfall.window;

import dev.footfall.FootfallException;
import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import org.jspecify.annotations.Nullable;

/**
 * Serializes a settled key. This is part of the savepoint format. The fields are:
 *
 * <ol>
 *   <li>the format version
 *   <li>the as-of time
 *   <li>the due time and serial number of the key's timer, and then of its later timer. A timer
 *       that is absent has the serial number -1.
 *   <li>the attempt and wall-clock time of the row's last full write
 *   <li>the last page number
 *   <li>{@link KeyState#derivation}
 *   <li>the trees, as {@link RootFormat} writes them
 * </ol>
 *
 * <p>Version 1 has no later timer, no derivation and no early events, and each of its trees' names
 * is one less.
 */
final class KeyFormat {
  static final int VERSION = 2;

  private static final Timers.Name NO_TIMER = new Timers.Name(0, -1);

  private final RootFormat trees;
  private final ByteWriter out = new ByteWriter();
  private final ByteReader in = new ByteReader();

  KeyFormat(RootFormat trees) {
    this.trees = trees;
  }

  static void checkVersion(int version) {
    if (version < 1 || version > VERSION) {
      throw new FootfallException(
          "The window state has format "
              + version
              + ", which this Footfall cannot read. Run the release that wrote it, or a later one.");
    }
  }

  KeyState empty(String key) {
    return new KeyState(key, trees.empty(), 0);
  }

  byte[] write(KeyState state) {
    out.clear().write(VERSION).writeOrdered(state.asOf);
    writeTimer(state.timer);
    writeTimer(state.laterTimer);
    out.writeFixed(state.fullWriteAttempt, Long.BYTES).writeOrdered(state.fullWriteTime);
    out.writeOrdered(state.lastPage()).writeUnsigned(state.derivation);
    trees.write(state.root(), out);
    return out.toArray();
  }

  /** Reads a key, and frees the pages of the measures that the view no longer has. */
  KeyState read(String key, byte[] bytes) {
    int version = in.wrap(bytes).read();
    checkVersion(version);
    long asOf = in.readOrdered();
    Timers.Name timer = readTimer();
    Timers.Name laterTimer = version == 1 ? null : readTimer();
    long fullWriteAttempt = in.readFixed(Long.BYTES);
    long fullWriteTime = in.readOrdered();
    long lastPage = in.readOrdered();
    long derivation = version == 1 ? 0 : in.readUnsigned();
    KeyState state = new KeyState(key, trees.read(key, in, version == 1 ? 1 : 0), lastPage);
    state.asOf = asOf;
    state.settledAt = asOf;
    state.timer = timer;
    state.laterTimer = laterTimer;
    state.fullWriteAttempt = fullWriteAttempt;
    state.fullWriteTime = fullWriteTime;
    // A freed tree may be a derived one, which a return to the earlier definitions would miss.
    state.derivation = trees.dropped() ? 0 : derivation;
    state.stored = true;
    state.dirty = trees.dropped();
    return state;
  }

  private void writeTimer(Timers.@Nullable Name timer) {
    Timers.Name name = timer == null ? NO_TIMER : timer;
    out.writeOrdered(name.due()).writeOrdered(name.serial());
  }

  private Timers.@Nullable Name readTimer() {
    Timers.Name name = new Timers.Name(in.readOrdered(), in.readOrdered());
    return name.serial() == NO_TIMER.serial() ? null : name;
  }
}
