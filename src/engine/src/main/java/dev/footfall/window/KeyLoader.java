package dev.footfall.window;

import java.util.function.Consumer;
import java.util.function.ToLongFunction;

/** Gives a key's state from the cache or the store, without what has been erased. */
final class KeyLoader {
  private final KeyCache keys;
  private final ViewMeasures measures;
  private final Timers timers;
  private final Consumer<KeyState> onLoad;
  private ToLongFunction<String> erasedAt = key -> Long.MIN_VALUE;
  private int erasures;

  KeyLoader(KeyCache keys, ViewMeasures measures, Timers timers, Consumer<KeyState> onLoad) {
    this.keys = keys;
    this.measures = measures;
    this.timers = timers;
    this.onLoad = onLoad;
  }

  /** This is the per-event path. */
  KeyState open(String key) {
    KeyState state = keys.cached(key);
    if (state == null) {
      state = keys.load(key);
      onLoad.accept(state);
      keys.weigh(state);
    }
    return state.erasuresSeen == erasures ? state : afterErasure(state);
  }

  /** Takes the wall time at which each key was erased; Long.MIN_VALUE for one that never was. */
  void erase(ToLongFunction<String> instants) {
    erasedAt = instants;
    erasures++;
  }

  void drop(KeyState state) {
    state.pending = false;
    measures.clear(state);
    timers.cancel(state);
    keys.delete(state);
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
}
