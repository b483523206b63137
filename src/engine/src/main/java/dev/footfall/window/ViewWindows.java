package dev.footfall.window;

import dev.footfall.feature.View;
import dev.footfall.schema.Profile;
import dev.footfall.time.TimeWindow;
import dev.footfall.window.page.PageCache;
import dev.footfall.window.page.PageStore;
import java.util.BitSet;
import java.util.List;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the windows of one view for the keys of one task, on one thread. The package comment
 * defines the terms.
 *
 * <p>An event leaves its key pending. The caller decides when pending keys are settled and written,
 * so that many events can share one write. The caller also drives expiry in small batches, so that
 * it can process events and checkpoints in between. The store is complete only after {@link
 * #flush}.
 */
public final class ViewWindows {
  private static final int BATCH_SIZE = 32;
  static final long MEMORY_CACHE_BYTES = 16 << 20;

  /** Receives the rows that the windows write. */
  public interface Output {
    /** Receives a row, and the number of its values that are NULL because they failed. */
    void write(Profile profile, int failures);
  }

  private final WindowOptions options;
  private final LongSupplier wall;
  private final PageCache pages;
  private final ViewMeasures measures;
  private final KeyCache keys;
  private final Timers timers;
  private final RowEmitter rows;
  private final KeyLoader loader;

  private final KeySettler settler;
  private final PendingKeys pending;

  public ViewWindows(View view, Slots slots, WindowOptions options, Host host) {
    this.options = options;
    wall = host.wall();
    pages = new PageCache(host.store(), options.pageBytes(), this::pageAllowance);
    measures = new ViewMeasures(view, slots, pages, host.userCode());
    keys = new KeyCache(host.store(), measures.format());
    timers = new Timers(host.store(), host.keyGroups(), pages);
    FeatureEvaluator evaluator = measures.newEvaluator(view, host.userCode());
    rows = new RowEmitter(view, evaluator, options, host.output());
    loader =
        new KeyLoader(keys, measures, timers, options.live() ? rows::restoreWritten : state -> {});
    settler = new KeySettler(options, wall, pages, measures, keys, timers, rows);
    pending = settler.pending;
  }

  /** Creates windows on the heap, which write no rows. Use {@link #read} to get a row. */
  public static ViewWindows inMemory(View view, ClassLoader userCode) {
    MemoryPages pages = new MemoryPages();
    Host host = new Host(pages, pages, () -> 0, userCode, (profile, failures) -> {});
    return new ViewWindows(
        view, Slots.NONE.assign(view), WindowOptions.once(MEMORY_CACHE_BYTES), host);
  }

  /** Returns the features' values over no events, taking the key columns to be NULL. */
  public static @Nullable Object[] overNoEvents(View view, ClassLoader userCode) {
    return keysOverNoEvents(view, userCode).apply(List.of());
  }

  /** Returns a function, for one thread, that gives a key's feature values over no events. */
  public static Function<List<String>, @Nullable Object[]> keysOverNoEvents(
      View view, ClassLoader userCode) {
    ViewWindows windows = inMemory(view, userCode);
    windows.advance(0);
    KeyState state = windows.open("");
    windows.settler.settle(state);
    FeatureEvaluator evaluator = windows.measures.newEvaluator(view, userCode);
    return key -> evaluator.values(state, key);
  }

  /** What the windows need from the code that runs them. {@code wall} is the wall clock. */
  public record Host(
      PageStore store,
      KeyGroupLayout keyGroups,
      LongSupplier wall,
      ClassLoader userCode,
      Output output) {}

  public long clock() {
    return settler.clock;
  }

  /** Advances the clock, but never moves it back. Call {@link #expire} to update the idle keys. */
  public void advance(long instant) {
    settler.clock = Math.max(settler.clock, instant);
  }

  /** Counts an event whose arrival time is not tracked. */
  public void add(AggregateInput event, long pauseMillis) {
    add(event, pauseMillis, Profile.NO_EVENT);
  }

  /**
   * Counts an event that arrived at the given wall-clock time.
   *
   * @param pauseMillis a key that has not been written for this long is written immediately
   */
  public void add(AggregateInput event, long pauseMillis, long arrival) {
    KeyState state = open(event.key());
    if (isEarly(state, event.time())) {
      holdEarlyEvent(state, event, measures.all());
      return;
    }
    settler.arrive(state, event.time(), arrival);
    measures.add(state, event);
    settler.writeSoon(state, pauseMillis);
  }

  /**
   * Applies a change of a keyed table, as {@link #add} counts an event. If it names only withheld
   * measures, the key's row does not change.
   */
  public void change(RowChange change, long pauseMillis, long arrival) {
    List<RowChange.Part> parts =
        RowChanges.surviving(change.parts(), loader.erasedAt(change.key()));
    if (parts.isEmpty()) {
      return;
    }
    KeyState state = open(change.key());

    long since = measures.early().notBefore(state, change.since(), parts);
    if (since > change.since() || isEarly(state, since)) {
      measures.early().add(state, since, parts, measures.all());
      settler.hold(state, since);
    } else if (RowChanges.areWithheld(parts, settler.withheld, measures.all())) {
      settler.arriveQuietly(state, since);
      measures.change(state, parts);
      settler.settleInPlace(state);
    } else {
      settler.arrive(state, since, arrival);
      measures.change(state, parts);
      settler.writeSoon(state, pauseMillis);
    }
  }

  /**
   * Writes the features over the given measures as NULL from now on, as is needed while they are
   * filled. No key is dropped while any measure is withheld, so a later key scan finds them all.
   */
  public void withhold(BitSet measureIndexes) {
    settler.withheld = (BitSet) measureIndexes.clone();
    rows.withhold(measureIndexes);
  }

  /** Counts a stored event in some withheld measures. The key's row does not change. */
  public void addPast(AggregateInput event, BitSet measureIndexes) {
    KeyState state = open(event.key());
    if (isEarly(state, event.time())) {
      holdEarlyEvent(state, event, measureIndexes);
      return;
    }
    settler.arriveQuietly(state, event.time());
    measures.add(state, event, measureIndexes);
    settler.settleInPlace(state);
  }

  /**
   * Takes an event that was counted out of some measures. Returns those that it may still affect,
   * such as a maximum that is the event's own value.
   */
  public BitSet retract(AggregateInput event, BitSet measureIndexes) {
    KeyState state = open(event.key());
    state.moveTo(Math.max(settler.clock, state.isNew() ? event.time() + 1 : Long.MIN_VALUE));
    BitSet remaining = measures.retract(state, event, measureIndexes);
    state.late = true;
    pending.add(state, wall.getAsLong());
    keys.weigh(state);
    settler.trim();
    return remaining;
  }

  /** Makes sure that the next key scan visits the key, even if it has no state. */
  public void includeInNextScan(String key) {
    if (settler.clock == Long.MIN_VALUE) {
      return;
    }
    KeyState state = open(key);
    if (state.isNew()) {
      state.moveTo(settler.clock);
      settler.settleInPlace(state);
    } else {
      settler.trim();
    }
  }

  /** Deletes the row that an earlier job wrote for the key, if the key has no state. */
  public void deleteRowIfStateless(String key) {
    KeyState state = open(key);
    if (state.isNew()) {
      rows.writeDeletion(key);
    } else if (measures.early().due(state) != TimeWindow.NEVER) {
      // Without this write, the earlier job's row could remain until the early event counts.
      settler.settle(state);
    }
    settler.trim();
  }

  /** Writes the key's row in full, whether or not the key has state. */
  public void rewrite(String key) {
    KeyState state = open(key);
    if (!state.isNew() || settler.clock != Long.MIN_VALUE) {
      state.written = null;
      settler.settle(state);
    }
    settler.trim();
  }

  /** Writes some keys that have been pending since that time. Returns whether more may be. */
  public boolean writePending(long since) {
    return pending.write(since, wall.getAsLong(), BATCH_SIZE);
  }

  /** Makes some keys pending whose early events are due. Returns whether there may be more. */
  public boolean wake() {
    for (int i = 0; i < BATCH_SIZE; i++) {
      Wakeups.Wakeup wakeup = settler.wakeups.poll(wall.getAsLong());
      if (wakeup == null) {
        return false;
      }
      KeyState state = open(wakeup.key());
      if (measures.early().due(state) <= wakeup.due()) {
        state.moveTo(wakeup.due());
        pending.add(state, wall.getAsLong());
      }
      settler.trim();
    }
    return true;
  }

  /** Writes some keys whose timers are due by the instant. Returns whether there may be more. */
  public boolean expire(long instant) {
    List<Timers.Timer> due = timers.due(Math.min(instant, settler.clock), BATCH_SIZE);
    for (Timers.Timer timer : due) {
      settler.expire(open(timer.key()));
    }
    return !due.isEmpty();
  }

  /** Returns the key's row as of the clock, which must have been set. Not for a live run. */
  public Profile read(String key) {
    KeyState state = open(key);
    settler.settle(state);
    Profile profile = rows.fullRow(state);
    settler.trim();
    return profile;
  }

  /**
   * Returns the key's row as of a time that is after all its events. The time must not go back
   * between calls. Not for a live run.
   */
  public Profile at(String key, long asOf) {
    KeyState state = open(key);
    state.moveTo(asOf);
    settler.settle(state);
    return rows.fullRow(state);
  }

  /** Visits the inner groups or ranked rows of a key that has just been read. */
  void visitRows(String key, Aggregation.RowVisitor visitor) {
    measures.aggregation().visitRows(open(key), visitor);
  }

  /** Returns how many values of the last row that was read are NULL because they failed. */
  public int failures() {
    return rows.failures();
  }

  /** Drops all the state of the key. Not for a live run. */
  public void forget(String key) {
    writeAllPending();
    loader.drop(open(key));
  }

  /**
   * Applies erasures: from now on, opening a key drops its state from before its erasure.
   *
   * @param instants gives the wall-clock time of each key's erasure, or Long.MIN_VALUE
   * @return a scan that calls {@link #purge} for every erased key
   */
  public KeyScan erase(ToLongFunction<String> instants) {
    loader.erase(instants);
    pending.all().forEach(state -> open(state.key()));
    return new KeyScan(
        timers,
        key -> {
          if (instants.applyAsLong(key) != Long.MIN_VALUE) {
            purge(key);
          }
        });
  }

  /** Applies the key's erasure now, and writes its row in full if it has had later events. */
  public void purge(String key) {
    KeyState state = open(key);
    if (!state.isNew()) {
      settler.settle(state);
    }
    settler.trim();
  }

  /**
   * Starts a scan of all keys that rewrites the rows whose last full write is too old.
   *
   * @param everyRow whether to rewrite also the rows that this attempt has not yet written in full
   */
  public KeyScan scanAndRefresh(boolean everyRow) {
    return new KeyScan(
        timers,
        key -> {
          KeyState state = open(key);
          if (!state.isNew()
              && (rows.needsRefresh(state, wall.getAsLong())
                  || (everyRow && !rows.wroteInFull(state)))) {
            settler.settle(state);
          }
          settler.trim();
        });
  }

  /** Writes each key's row as of the clock. This ends a run that is not live. */
  public void writeAll() {
    writeAllPending();
    KeyScan scan =
        new KeyScan(
            timers,
            key -> {
              KeyState state = open(key);
              settler.settle(state);
              rows.write(state, wall.getAsLong());
              keys.weigh(state);
              settler.trim();
            });
    scan.finish();
  }

  /** Stores some of what changed a while ago, to shorten {@link #flush}. True if more remains. */
  public boolean writeBack(long now) {
    boolean morePages = pages.writeBack(now, 4 * BATCH_SIZE);
    return keys.writeBack(now, 4 * BATCH_SIZE) || morePages;
  }

  /** Writes the rows of all pending keys, and then stores all cached changes. */
  public void flush() {
    writeAllPending();
    keys.flush();
    timers.flush();
    pages.flush();
  }

  /** Empties the caches after a {@link #flush}, so that the store may be changed. */
  void reload() {
    keys.clear();
    pages.clear();
    timers.reload();
  }

  public void writeAllPending() {
    pending.writeAll();
  }

  private KeyState open(String key) {
    return loader.open(key);
  }

  /** Whether counting something of this time now would move the as-of time past the wall clock. */
  private boolean isEarly(KeyState state, long time) {
    return options.streaming()
        && time > wall.getAsLong()
        && time >= Math.max(settler.clock, state.asOf);
  }

  private void holdEarlyEvent(KeyState state, AggregateInput event, BitSet measureIndexes) {

    measures.early().add(state, event, measureIndexes);
    settler.hold(state, event.time());
  }

  /** The page cache may use the memory that the key cache leaves, and always at least half. */
  private long pageAllowance() {
    return Math.max(options.cacheBytes() / 2, options.cacheBytes() - keys.weight());
  }
}
