package dev.footfall.window;

import dev.footfall.schema.Profile;
import dev.footfall.value.ByteWriter;
import dev.footfall.window.page.PageBuffer;
import dev.footfall.window.page.PageSet;
import org.jspecify.annotations.Nullable;

/** One key in memory. {@link KeyFormat} says which fields are stored. */
final class KeyState extends PageSet {
  static final long NO_TIMER = -1;

  /** The key's instant T. */
  long asOf = Long.MIN_VALUE;

  /** The instant at which the key was last settled. */
  long settledAt = Long.MIN_VALUE;

  /** With {@link #timer}, the name of the key's timer. */
  long due;

  long timer = NO_TIMER;

  /** The attempt that last wrote the row whole, and the wall time at which it did. */
  long wholeBy;

  long wholeAt;

  /** The features as this attempt last wrote them. */
  @Nullable Object @Nullable [] written;

  /** Events that its trees have yet to take in. Only a pending key has any. */
  @Nullable ByteWriter waiting;

  /** Whether the key has changes that are not yet settled and written. */
  boolean pending;

  /** The wall time at which it became pending or, if it is not, at which it was last written. */
  long since;

  /** As {@link Profile#eventAt}, for the next write. */
  long eventAt = Profile.NO_EVENT;

  /** The erasures against which it was last checked. */
  int erasuresSeen;

  /**
   * Whether it has had an event from before its T. Even if that changes nothing now, it may have
   * counted at the instant of the stored row, which must then move.
   */
  boolean late;

  boolean stored;
  boolean dirty;
  long dirtySince;
  int weight;
  int writtenWeight;

  KeyState(String key, PageBuffer root, long lastPage) {
    super(key, root, lastPage);
  }

  /** Moves T, unless that would be back. A new key starts out settled there. */
  void moveTo(long instant) {
    asOf = Math.max(asOf, instant);
    if (settledAt == Long.MIN_VALUE) {
      settledAt = asOf;
    }
  }

  boolean isNew() {
    return asOf == Long.MIN_VALUE;
  }
}
