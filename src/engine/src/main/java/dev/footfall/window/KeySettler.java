package dev.footfall.window;

import dev.footfall.time.TimeWindow;
import dev.footfall.window.page.PageCache;
import java.util.BitSet;
import java.util.function.LongSupplier;

/**
 * Settles the keys of a {@link ViewWindows}: it brings a key's trees up to date, writes its row,
 * and then either sets its timer or drops it. It also keeps the caches within their memory limit,
 * because a pending key must be settled before it can be evicted.
 */
final class KeySettler {
  final PendingKeys pending = new PendingKeys(this::settle);
  final Wakeups wakeups = new Wakeups();

  /** The view's clock, which is the earliest as-of time that {@link #settle} gives a key. */
  long clock = Long.MIN_VALUE;

  /** The measures that are being filled. No key is dropped while there are any. */
  BitSet withheld = new BitSet();

  private final WindowOptions options;
  private final LongSupplier wall;
  private final PageCache pages;
  private final ViewMeasures measures;
  private final KeyCache keys;
  private final Timers timers;
  private final RowEmitter rows;

  KeySettler(
      WindowOptions options,
      LongSupplier wall,
      PageCache pages,
      ViewMeasures measures,
      KeyCache keys,
      Timers timers,
      RowEmitter rows) {
    this.options = options;
    this.wall = wall;
    this.pages = pages;
    this.measures = measures;
    this.keys = keys;
    this.timers = timers;
    this.rows = rows;
  }

  /** Moves the key past the time of an event or a change that is about to count. */
  void arrive(KeyState state, long time, long arrival) {
    state.eventAt = Math.min(state.eventAt, arrival);
    state.late |= time < state.asOf;
    state.moveTo(Math.max(clock, time + 1));
  }

  /** Does the same for one that counts only in withheld measures. */
  void arriveQuietly(KeyState state, long time) {
    // The key may gain a row without a write, so the next one cannot be of only the changed cells.
    state.fullWriteAttempt = 0;
    state.moveTo(Math.max(state.isNew() ? clock : Long.MIN_VALUE, time + 1));
    if (measures.early().due(state) <= state.asOf) {
      pending.add(state, wall.getAsLong());
    }
  }

  /** Writes a changed key now if it has paused for this long, and else makes it pending. */
  void writeSoon(KeyState state, long pauseMillis) {
    keys.weigh(state);
    if (!state.pending) {
      long now = wall.getAsLong();
      if (now - state.since >= pauseMillis && now >= state.throttledUntil) {
        settle(state);
      } else {
        pending.add(state, now);
      }
    }
    trim();
  }

  /** Stores a key whose {@link EarlyEvents} have gained an entry for this time. */
  void hold(KeyState state, long time) {
    if (state.isNew()) {
      state.moveTo(clock == Long.MIN_VALUE ? wall.getAsLong() : clock);
    }
    wakeups.add(state.key(), time, wall.getAsLong());
    settleInPlace(state);
  }

  /** Settles the key at the clock or later. In a live run, this also writes the key's row. */
  void settle(KeyState state) {
    state.moveTo(clock);
    long next = measures.settle(state);
    state.pending = false;
    keys.changed(state, wall.getAsLong());
    if (!options.live()) {
      timers.set(state, TimeWindow.NEVER);
      keys.weigh(state);
      return;
    }
    state.since = wall.getAsLong();
    boolean empty = measures.isEmpty(state) && withheld.isEmpty();
    boolean last = empty && state.asOf <= clock;
    // A row's last write is a full one, so that all its cells expire together.
    state.written = last ? null : state.written;
    rows.write(state, state.since);
    if (last) {
      timers.cancel(state);
      keys.delete(state);
    } else {
      // An empty key stays until the clock reaches its as-of time. Otherwise a new event could give
      // the key an earlier as-of time than its row already has.
      timers.set(state, empty ? state.asOf : next);
      keys.weigh(state);
    }
  }

  /** Settles a key whose timer is due, or makes it pending if it may not be written yet. */
  void expire(KeyState state) {
    if (state.throttledUntil > wall.getAsLong()) {
      timers.set(state, TimeWindow.NEVER);
      pending.add(state, wall.getAsLong());
    } else if (!state.isNew()) {
      settle(state);
    }
    trim();
  }

  /**
   * Settles a key at its current as-of time, without writing its row. Only an early event that has
   * become due can change the row here, and in that case the key becomes pending instead.
   */
  void settleInPlace(KeyState state) {
    if (measures.early().due(state) <= state.asOf) {
      pending.add(state, wall.getAsLong());
    }
    if (!state.pending) {
      timers.set(state, measures.settle(state));
      keys.changed(state, wall.getAsLong());
    }
    keys.weigh(state);
    trim();
  }

  /** Limits the number of pending keys, and evicts pages and keys until the caches fit. */
  void trim() {
    pending.trim();
    pages.trim();
    while (keys.weight() + pages.weight() > options.cacheBytes()) {
      KeyState eldest = keys.eldest();
      if (eldest == null) {
        return;
      }
      if (eldest.pending) {
        settle(eldest);
        pages.trim();
      }
      keys.evict(eldest);
    }
  }
}
