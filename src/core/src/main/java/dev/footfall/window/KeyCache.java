package dev.footfall.window;

import dev.footfall.window.page.PageStore;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A write-back cache of keys' roots, in order of use. */
final class KeyCache {
  private static final long ROOT = 0;
  private static final int ENTRY_OVERHEAD = 200;

  private final PageStore store;
  private final KeyFormat format;
  private final Map<String, KeyState> keys = new LinkedHashMap<>(1024, 0.75f, true);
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

  /** Brings in a key that is not cached, empty if it has no state. */
  KeyState load(String key) {
    byte[] root = store.read(key, ROOT);
    KeyState state = root == null ? format.empty(key) : format.read(key, root);
    keys.put(key, state);
    return state;
  }

  /** Accounts for a key's present size. */
  void weigh(KeyState state) {
    int current =
        ENTRY_OVERHEAD + 2 * state.key().length() + state.root().weight() + state.writtenWeight;
    weight += current - state.weight;
    state.weight = current;
  }

  @Nullable KeyState eldest() {
    return keys.isEmpty() ? null : keys.values().iterator().next();
  }

  /** Lets a settled key go from memory. */
  void evict(KeyState state) {
    write(state);
    forget(state);
  }

  /** Lets a key go for good. Its trees are empty. */
  void delete(KeyState state) {
    if (state.stored) {
      store.delete(state.key(), ROOT);
    }
    state.stored = false;
    state.dirty = false;
    forget(state);
  }

  /** Writes every changed key. All are settled. */
  void flush() {
    keys.values().forEach(this::write);
  }

  private void forget(KeyState state) {
    keys.remove(state.key());
    weight -= state.weight;
    state.weight = 0;
  }

  private void write(KeyState state) {
    if (state.dirty) {
      store.write(state.key(), ROOT, format.write(state));
      state.dirty = false;
      state.stored = true;
    }
  }
}
