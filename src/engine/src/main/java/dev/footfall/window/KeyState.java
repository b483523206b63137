package dev.footfall.window;

import dev.footfall.schema.Profile;
import dev.footfall.value.ByteWriter;
import dev.footfall.window.page.PageBuffer;
import dev.footfall.window.page.PageSet;
import dev.footfall.window.page.WriteBackQueue;
import org.jspecify.annotations.Nullable;

/**
 * The state of one key in memory: its trees, and the bookkeeping for its timer, its row and the
 * cache. {@link KeyFormat} lists the fields that are stored. An inner group has one too, but uses
 * only its trees and its as-of times.
 */
final class KeyState extends PageSet {
  static final long ALL_MEASURES = -1;

  /** The key's as-of time, or Long.MIN_VALUE if the key has no state yet. */
  long asOf = Long.MIN_VALUE;

  /** The as-of time at which the key was last settled. */
  long settledAt = Long.MIN_VALUE;

  /** The timer that is due when a value can next change. A key with no state has none. */
  Timers.@Nullable Name timer;

  /** A timer that was set before {@link #timer} and is due after it. See {@link Timers#set}. */
  Timers.@Nullable Name laterTimer;

  /** The attempt (see {@link RowEmitter}) that last wrote the row in full. */
  long fullWriteAttempt;

  /** The wall-clock time of the row's last full write. */
  long fullWriteTime;

  /** A hash of the {@link Nesting} from which the key's derived trees were built, or 0. */
  long derivation;

  /** Whether this attempt's last write said that the key has no row. */
  boolean excluded;

  /** The feature values that this attempt last wrote, or null if the next write must be full. */
  @Nullable Object @Nullable [] written;

  /** The {@link MeasureState#bit}s of the measures that may differ from {@link #written}. */
  long touched;

  /** Serialized events that are not yet in the trees. Only a pending key has any. */
  @Nullable ByteWriter buffered;

  /** Serialized rows that have yet to be taken out, after {@link #buffered} has been added. */
  @Nullable ByteWriter leaving;

  /** Whether the key has changes that are not yet settled and written. */
  boolean pending;

  /** The wall-clock time at which the key became pending, or else at which it was last written. */
  long since;

  /**
   * The wall-clock time until which the key should not be written again, because its last write was
   * large, or else 0.
   */
  long throttledUntil;

  /** The {@link Profile#eventAt} of the next write. */
  long eventAt = Profile.NO_EVENT;

  /** How many updates of the erasures {@link KeyLoader} had seen when it last checked this key. */
  int erasuresSeen;

  /**
   * Whether the key has had an event from before its as-of time since the last write. Even if that
   * event changes no current value, it may belong in the values at the stored row's as-of time. The
   * stored as-of time must therefore be updated.
   */
  boolean late;

  /** Whether the store has a root for this key. This and the next four fields are the cache's. */
  boolean stored;

  final WriteBackQueue.Link<KeyState> link = new WriteBackQueue.Link<>();

  boolean dirty;

  int weight;

  /** The estimated bytes of heap that {@link #written} takes. */
  int writtenWeight;

  KeyState(String key, PageBuffer root, long lastPage) {
    super(key, root, lastPage);
  }

  /** Creates the state of one of the owner's inner groups, which was last settled at this time. */
  KeyState(KeyState owner, PageBuffer root, long settledAt) {
    super(owner, root);
    this.asOf = settledAt;
    this.settledAt = settledAt;
  }

  /** Advances the as-of time, but never moves it back. A new key counts as settled there. */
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
