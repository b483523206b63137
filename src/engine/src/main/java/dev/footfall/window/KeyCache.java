package dev.footfall.window;

import dev.footfall.window.page.PageStore;
import dev.footfall.window.page.WriteBackQueue;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A write-back cache of {@link KeyState}s, in order of last use. A key's root is stored as its page
 * 0. Weights are estimated bytes of heap, and {@link KeySettler#trim} decides when to evict.
 */
final class KeyCache {
  private static final long ROOT = 0;
  private static final int ENTRY_OVERHEAD = 320;

  private final PageStore store;
  private final KeyFormat format;
  private final Map<String, KeyState> keys = new LinkedHashMap<>(1024, 0.75f, true);

  private final WriteBackQueue<KeyState> changed = new WriteBackQueue<>(this::writeUnlessPending);

  private long weight;

  KeyCache(PageStore store, KeyFormat format) {
    this.store = store;
    this.format = format;
  }

  long weight() {
    return weight;
  }

  @Nullable KeyState cached(String key) {
    return keys.get(key);
  }

  /** Loads a key that is not cached. A key with no stored state starts out empty. */
  KeyState load(String key) {
    byte[] root = store.read(key, ROOT);
    KeyState state = root == null ? format.empty(key) : format.read(key, root);
    keys.put(key, state);
    if (state.dirty) {
      changed.add(state, state.link, 0);
    }
    return state;
  }

  /** Updates the cache's weight for the key's current size. */
  void weigh(KeyState state) {
    int current =
        ENTRY_OVERHEAD
            + 2 * state.key().length()
            + state.root().weight()
            + state.writtenWeight
            + (state.buffered == null ? 0 : state.buffered.array().length)
            + (state.leaving == null ? 0 : state.leaving.array().length);
    weight += current - state.weight;
    state.weight = current;
  }

  @Nullable KeyState eldest() {
    return keys.isEmpty() ? null : keys.values().iterator().next();
  }

  /** Stores a settled key if it has changed, and removes it from the cache. */
  void evict(KeyState state) {
    write(state);
    forget(state);
  }

  /** Removes a key from the cache and the store. Its trees must already be empty. */
  void delete(KeyState state) {
    if (state.stored) {
      store.delete(state.key(), ROOT);
    }
    state.stored = false;
    state.dirty = false;
    forget(state);
  }

  /** Marks a cached key as different from its stored form. */
  void changed(KeyState state, long wall) {
    if (!state.dirty) {
      state.dirty = true;
      changed.add(state, state.link, wall);
    }
  }

  /**
   * Stores up to {@code limit} keys that changed a while ago. Returns whether there may be more.
   */
  boolean writeBack(long wall, int limit) {
    return changed.writeDue(wall, limit);
  }

  /** Stores every dirty key. No key may be pending. */
  void flush() {
    changed.writeAll();
  }

  /** Empties the cache, which must just have been flushed. */
  void clear() {
    keys.clear();
    weight = 0;
  }

  private void forget(KeyState state) {
    keys.remove(state.key());
    changed.remove(state.link);
    weight -= state.weight;
    state.weight = 0;
  }

  /** A pending key cannot be stored. Settling it will mark it as dirty again. */
  private void writeUnlessPending(KeyState state) {
    if (state.pending) {
      state.dirty = false;
    } else {
      write(state);
    }
  }

  private void write(KeyState state) {
    if (state.dirty) {
      store.write(state.key(), ROOT, format.write(state));
      state.dirty = false;
      state.stored = true;
    }
  }
}
