package dev.footfall.window;

import dev.footfall.feature.View;
import dev.footfall.time.TimeWindow;
import dev.footfall.window.page.PageCache;
import dev.footfall.window.page.PageStore;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The windows of one view, for the keys of some shards, in one thread.
 *
 * <p>An event leaves its key <em>pending</em>. The caller says when pending keys are settled and
 * written, so that many events can share one write, and drives expiry in small steps, so that it
 * can attend to events and checkpoints in between. The store is complete only after {@link #flush}.
 */
public final class ViewWindows {
  private static final int STEP = 32;
  private static final long MEMORY_CACHE_BYTES = 16 << 20;
  private static final int MOST_PENDING = 20_000;
  private static final long WRITE_BACK_MILLIS = 1_000;

  /** Where rows go. */
  public interface Output {
    /** Takes a row, of whose values {@code failures} are NULL because they could not be had. */
    void write(Profile profile, int failures);
  }

  private final WindowOptions options;
  private final LongSupplier wall;
  private final PageCache pages;
  private final ViewMeasures measures;
  private final KeyCache keys;
  private final Timers timers;
  private final RowWriter rows;
  private final ArrayDeque<KeyState> pending = new ArrayDeque<>();
  private long clock = Long.MIN_VALUE;
  private boolean withholding;
  private ToLongFunction<String> erasedAt = key -> Long.MIN_VALUE;
  private int erasures;

  public ViewWindows(View view, Slots slots, WindowOptions options, Host host) {
    this.options = options;
    wall = host.wall();
    pages = new PageCache(host.store(), options.pageBytes(), this::pageAllowance);
    measures = new ViewMeasures(view, slots, pages);
    keys = new KeyCache(host.store(), measures.format());
    timers = new Timers(host.store(), host.shards(), pages);
    Derivation derivation = measures.derivation(view, host.userCode());
    rows = new RowWriter(view, derivation, options.refreshMillis(), host.output());
  }

  /** Windows on the heap, which write nothing and are {@link #read} instead. */
  public static ViewWindows inMemory(View view, ClassLoader userCode) {
    MemoryPages pages = new MemoryPages();
    Host host = new Host(pages, pages, () -> 0, userCode, (profile, failures) -> {});
    return new ViewWindows(
        view, Slots.NONE.assign(view), WindowOptions.once(MEMORY_CACHE_BYTES), host);
  }

  /** The features' values over no events, with NULL for the key columns. */
  public static @Nullable Object[] overNoEvents(View view, ClassLoader userCode) {
    ViewWindows windows = inMemory(view, userCode);
    windows.advance(0);
    KeyState state = windows.open("");
    windows.settle(state);
    return windows.measures.derivation(view, userCode).values(state, List.of());
  }

  /** What the windows need from whatever runs them. */
  public record Host(
      PageStore store, Shards shards, LongSupplier wall, ClassLoader userCode, Output output) {}

  public long clock() {
    return clock;
  }

  /** Moves the clock, unless that would be back. Nothing expires before {@link #expire}. */
  public void advance(long instant) {
    clock = Math.max(clock, instant);
  }

  /** Counts an event whose arrival does not matter. */
  public void add(Contribution event, long pauseMillis) {
    add(event, pauseMillis, Profile.NO_EVENT);
  }

  /**
   * Counts an event that arrived at a wall time.
   *
   * @param pauseMillis if the key has not been written for this long, it is written at once
   */
  public void add(Contribution event, long pauseMillis, long arrival) {
    KeyState state = open(event.key());
    state.eventAt = Math.min(state.eventAt, arrival);
    state.late |= event.time() < state.asOf;
    state.moveTo(Math.max(clock, event.time() + 1));
    measures.add(state, event);
    keys.weigh(state);
    if (!state.pending) {
      long now = wall.getAsLong();
      if (now - state.since >= pauseMillis) {
        settle(state);
      } else {
        state.pending = true;
        state.since = now;
        pending.add(state);
      }
    }
    trim();
  }

  /**
   * Writes the features over the measures at these places as NULL from now on, and all others as
   * they are. While any are withheld no key is dropped, so that a later {@link #sweep} meets them
   * all.
   */
  public void withhold(BitSet places) {
    withholding = !places.isEmpty();
    rows.withhold(places);
  }

  /** Counts a stored event in some withheld measures. The key's row does not change. */
  public void addPast(Contribution event, BitSet places) {
    KeyState state = open(event.key());
    state.moveTo(Math.max(state.isNew() ? clock : Long.MIN_VALUE, event.time() + 1));
    measures.add(state, event, places);
    keep(state);
  }

  /** Makes sure that the next {@link #sweep} meets the key, even if it has no state. */
  public void include(String key) {
    if (clock == Long.MIN_VALUE) {
      return;
    }
    KeyState state = open(key);
    if (state.isNew()) {
      state.moveTo(clock);
      keep(state);
    } else {
      trim();
    }
  }

  /** If the key has no state, writes that whatever an earlier job stored for it is gone. */
  public void disown(String key) {
    if (open(key).isNew()) {
      rows.gone(key);
    }
    trim();
  }

  /** Writes the key's row whole, whether or not it has state. */
  public void rewrite(String key) {
    KeyState state = open(key);
    if (!state.isNew() || clock != Long.MIN_VALUE) {
      state.written = null;
      settle(state);
    }
    trim();
  }

  /** Writes some keys that have been pending since the wall time. Returns whether more are. */
  public boolean writePending(long since) {
    for (int i = 0; i < STEP; i++) {
      KeyState state = pending.peek();
      if (state == null || (state.pending && state.since > since)) {
        return false;
      }
      writeNextPending();
    }
    return true;
  }

  /** Writes some keys whose values change by the instant. Returns whether there may be more. */
  public boolean expire(long instant) {
    List<Timers.Timer> due = timers.due(Math.min(instant, clock), STEP);
    for (Timers.Timer timer : due) {
      KeyState state = open(timer.key());
      if (!state.isNew()) {
        settle(state);
      }
      trim();
    }
    return !due.isEmpty();
  }

  /** The key's row at the clock, which must have been set. Only for a run that is not live. */
  public Profile read(String key) {
    KeyState state = open(key);
    settle(state);
    Profile profile = rows.whole(state);
    trim();
    return profile;
  }

  /** The key's row at an instant after its events, which never goes back. Not for a live run. */
  public Profile at(String key, long asOf) {
    KeyState state = open(key);
    state.moveTo(asOf);
    settle(state);
    return rows.whole(state);
  }

  /** How many values of the last row that was read are NULL because they could not be had. */
  public int failures() {
    return rows.failures();
  }

  /** Drops all that is known of the key. Not for a live run. */
  public void forget(String key) {
    writeAllPending();
    drop(open(key));
  }

  /**
   * From now on, a key that is opened loses whatever it holds from before the wall time at which it
   * was erased. Returns a pass that opens all such keys, and writes whole those with later events.
   */
  public Sweep erase(ToLongFunction<String> instants) {
    erasedAt = instants;
    erasures++;
    pending.stream().filter(state -> state.pending).toList().forEach(state -> open(state.key()));
    return new Sweep(
        timers,
        key -> {
          if (instants.applyAsLong(key) != Long.MIN_VALUE) {
            KeyState state = open(key);
            if (!state.isNew()) {
              settle(state);
            }
            trim();
          }
        });
  }

  /**
   * Starts a pass over all keys that writes whole the rows that are aging.
   *
   * @param everyRow whether to write also all that this attempt has not yet written whole
   */
  public Sweep sweep(boolean everyRow) {
    return new Sweep(
        timers,
        key -> {
          KeyState state = open(key);
          if (!state.isNew()
              && (rows.isAging(state, wall.getAsLong()) || (everyRow && !rows.wroteWhole(state)))) {
            settle(state);
          }
          trim();
        });
  }

  /** Writes each key's row as of the clock. This ends a run that is not live. */
  public void writeAll() {
    writeAllPending();
    Sweep sweep =
        new Sweep(
            timers,
            key -> {
              KeyState state = open(key);
              settle(state);
              rows.write(state, wall.getAsLong());
              keys.weigh(state);
              trim();
            });
    sweep.finish();
  }

  /**
   * Stores some keys that changed a while ago, to shorten {@link #flush}. Returns whether more did.
   */
  public boolean writeBack(long now) {
    return keys.writeBack(now - WRITE_BACK_MILLIS, 4 * STEP);
  }

  /** Writes all pending keys, and then all that is cached to the store. */
  public void flush() {
    writeAllPending();
    keys.flush();
    timers.flush();
    pages.flush();
  }

  public void writeAllPending() {
    while (!pending.isEmpty()) {
      writeNextPending();
    }
  }

  private void writeNextPending() {
    KeyState state = pending.remove();
    if (state.pending) {
      settle(state);
    }
  }

  private KeyState open(String key) {
    KeyState state = keys.cached(key);
    if (state == null) {
      state = keys.load(key);
      if (options.live()) {
        rows.recall(state);
      }
      keys.weigh(state);
    }
    return state.erasuresSeen == erasures ? state : afterErasure(state);
  }

  /**
   * State from after an erasure is marked as last written no earlier, which tells it from older
   * state.
   */
  private KeyState afterErasure(KeyState state) {
    long instant = erasedAt.applyAsLong(state.key());
    KeyState current = state;
    if (state.wholeAt < instant) {
      drop(state);
      current = keys.load(state.key());
      current.wholeAt = instant;
      keys.weigh(current);
    }
    // Its row may just have been deleted.
    current.written = instant == Long.MIN_VALUE ? current.written : null;
    current.erasuresSeen = erasures;
    return current;
  }

  private void drop(KeyState state) {
    state.pending = false;
    measures.clear(state);
    timers.cancel(state);
    keys.delete(state);
  }

  private void settle(KeyState state) {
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
    rows.write(state, state.since);
    if (state.root().isEmpty() && state.asOf <= clock && !withholding) {
      timers.cancel(state);
      keys.delete(state);
    } else {
      // An empty key stays until the clock reaches its T, so that its next T cannot be earlier.
      timers.set(state, state.root().isEmpty() && !withholding ? state.asOf : next);
      keys.weigh(state);
    }
  }

  /** Settles a key at the T that it has, where nothing that is written of it can have changed. */
  private void keep(KeyState state) {
    if (!state.pending) {
      timers.set(state, measures.settle(state));
      keys.changed(state, wall.getAsLong());
    }
    keys.weigh(state);
    trim();
  }

  /** Keys and pages may each take what the other leaves, and at least half. */
  private long pageAllowance() {
    return Math.max(options.cacheBytes() / 2, options.cacheBytes() - keys.weight());
  }

  private void trim() {
    if (pending.size() > MOST_PENDING) {
      writeNextPending();
    }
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
