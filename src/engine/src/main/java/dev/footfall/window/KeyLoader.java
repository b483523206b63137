package dev.footfall.window;

import java.util.function.Consumer;
import java.util.function.ToLongFunction;

/**
 * Returns a key's state from the cache or the store. It applies erasures lazily: state from before
 * a key's erasure is dropped when the key is next opened.
 */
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

  /** Returns the key's state, which is empty if it has none. This is the per-event path. */
  KeyState open(String key) {
    KeyState state = keys.cached(key);
    if (state == null) {
      state = keys.load(key);
      onLoad.accept(state);
      keys.weigh(state);
    }
    return state.erasuresSeen == erasures ? state : afterErasure(state);
  }

  /**
   * Sets the function that gives the wall-clock time at which each key was erased, or
   * Long.MIN_VALUE for a key that never was.
   */
  void erase(ToLongFunction<String> instants) {
    erasedAt = instants;
    erasures++;
  }

  long erasedAt(String key) {
    return erasedAt.applyAsLong(key);
  }

  void drop(KeyState state) {
    state.pending = false;
    measures.clear(state);
    timers.cancel(state);
    keys.delete(state);
  }

  /**
   * Drops the key's state if its last full write was before its erasure. The new state gets the
   * erasure time as the time of its last full write, so that it is not dropped again.
   */
  private KeyState afterErasure(KeyState state) {
    long instant = erasedAt.applyAsLong(state.key());
    KeyState current = state;
    if (state.fullWriteTime < instant) {
      drop(state);
      current = keys.load(state.key());
      current.fullWriteTime = instant;
      keys.weigh(current);
    }
    // The erasure may just have deleted the row, so the next write must be a full one.
    current.written = instant == Long.MIN_VALUE ? current.written : null;
    current.erasuresSeen = erasures;
    return current;
  }
}
