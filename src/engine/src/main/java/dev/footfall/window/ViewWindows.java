package dev.footfall.window;

import dev.footfall.feature.View;
import dev.footfall.schema.Profile;
import dev.footfall.time.TimeWindow;
import dev.footfall.window.page.PageCache;
import dev.footfall.window.page.PageStore;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntPredicate;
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
  private final RowEmitter rows;
  private final KeyLoader opener;
  private final Wakeups wakeups = new Wakeups();
  private final PendingKeys pending = new PendingKeys(this::settle);
  private long clock = Long.MIN_VALUE;
  private boolean withholding;

  public ViewWindows(View view, Slots slots, WindowOptions options, Host host) {
    this.options = options;
    wall = host.wall();
    pages = new PageCache(host.store(), options.pageBytes(), this::pageAllowance);
    measures = new ViewMeasures(view, slots, pages);
    keys = new KeyCache(host.store(), measures.format());
    timers = new Timers(host.store(), host.shards(), pages);
    FeatureEvaluator derivation = measures.derivation(view, host.userCode());
    rows = new RowEmitter(view, derivation, options.refreshMillis(), host.output());
    opener = new KeyLoader(keys, measures, timers, options.live() ? rows::recall : state -> {});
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
      PageStore store,
      KeyGroupLayout shards,
      LongSupplier wall,
      ClassLoader userCode,
      Output output) {}

  public long clock() {
    return clock;
  }

  /** Moves the clock, unless that would be back. Nothing expires before {@link #expire}. */
  public void advance(long instant) {
    clock = Math.max(clock, instant);
  }

  /** Counts an event whose arrival does not matter. */
  public void add(AggregateInput event, long pauseMillis) {
    add(event, pauseMillis, Profile.NO_EVENT);
  }

  /**
   * Counts an event that arrived at a wall time.
   *
   * @param pauseMillis if the key has not been written for this long, it is written at once
   */
  public void add(AggregateInput event, long pauseMillis, long arrival) {
    KeyState state = open(event.key());
    if (isEarly(state, event)) {
      hold(state, event, place -> true);
      return;
    }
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
        pending.add(state, now);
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
  public void addPast(AggregateInput event, BitSet places) {
    KeyState state = open(event.key());
    if (isEarly(state, event)) {
      hold(state, event, places::get);
      return;
    }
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
    KeyState state = open(key);
    if (state.isNew()) {
      rows.gone(key);
    } else if (measures.early().due(state) != TimeWindow.NEVER) {
      // Nothing else may replace the earlier job's row before the early event counts.
      settle(state);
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
    return pending.write(since, STEP);
  }

  /**
   * Makes some keys pending whose early events have come due. Returns whether there may be more.
   */
  public boolean wake() {
    for (int i = 0; i < STEP; i++) {
      Wakeups.Wakeup wakeup = wakeups.poll(wall.getAsLong());
      if (wakeup == null) {
        return false;
      }
      KeyState state = open(wakeup.key());
      if (measures.early().due(state) <= wakeup.due()) {
        state.moveTo(wakeup.due());
        pending.add(state, wall.getAsLong());
      }
      trim();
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
    opener.drop(open(key));
  }

  /**
   * From now on, a key that is opened loses whatever it holds from before the wall time at which it
   * was erased. Returns a pass that opens all such keys, and writes whole those with later events.
   */
  public KeyScan erase(ToLongFunction<String> instants) {
    opener.erase(instants);
    pending.all().forEach(state -> open(state.key()));
    return new KeyScan(
        timers,
        key -> {
          if (instants.applyAsLong(key) != Long.MIN_VALUE) {
            purge(key);
          }
        });
  }

  /** Does for one key what the pass of {@link #erase} does. */
  public void purge(String key) {
    KeyState state = open(key);
    if (!state.isNew()) {
      settle(state);
    }
    trim();
  }

  /**
   * Starts a pass over all keys that writes whole the rows that are aging.
   *
   * @param everyRow whether to write also all that this attempt has not yet written whole
   */
  public KeyScan sweep(boolean everyRow) {
    return new KeyScan(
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
    KeyScan sweep =
        new KeyScan(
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
    pending.writeAll();
  }

  private KeyState open(String key) {
    return opener.open(key);
  }

  /** Whether counting the event now would take its key's T past the wall clock. */
  private boolean isEarly(KeyState state, AggregateInput event) {
    return options.streaming()
        && event.time() > wall.getAsLong()
        && event.time() >= Math.max(clock, state.asOf);
  }

  private void hold(KeyState state, AggregateInput event, IntPredicate places) {
    if (state.isNew()) {
      state.moveTo(clock == Long.MIN_VALUE ? wall.getAsLong() : clock);
    }
    measures.early().add(state, event, places);
    wakeups.add(event, wall.getAsLong());
    keep(state);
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
    boolean last = state.root().isEmpty() && state.asOf <= clock && !withholding;
    // A row's last write is whole, so that all its cells expire together.
    state.written = last ? null : state.written;
    rows.write(state, state.since);
    if (last) {
      timers.cancel(state);
      keys.delete(state);
    } else {
      // An empty key stays until the clock reaches its T, so that its next T cannot be earlier.
      timers.set(state, state.root().isEmpty() && !withholding ? state.asOf : next);
      keys.weigh(state);
    }
  }

  /** Settles a key at the T that it has, where only an early event can have changed its row. */
  private void keep(KeyState state) {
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

  /** Keys and pages may each take what the other leaves, and at least half. */
  private long pageAllowance() {
    return Math.max(options.cacheBytes() / 2, options.cacheBytes() - keys.weight());
  }

  private void trim() {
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
