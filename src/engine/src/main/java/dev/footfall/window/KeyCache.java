package dev.footfall.window;

import dev.footfall.window.page.PageStore;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A write-back cache of keys' roots, in order of use. */
final class KeyCache {
  private static final long ROOT = 0;
  private static final int ENTRY_OVERHEAD = 250;

  private final PageStore store;
  private final KeyFormat format;
  private final Map<String, KeyState> keys = new LinkedHashMap<>(1024, 0.75f, true);

  /** The keys that are dirty, longest first. */
  private final Set<KeyState> changed = new LinkedHashSet<>();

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
    if (state.dirty) {
      changed.add(state);
    }
    return state;
  }

  /** Accounts for a key's present size. */
  void weigh(KeyState state) {
    int current =
        ENTRY_OVERHEAD
            + 2 * state.key().length()
            + state.root().weight()
            + state.writtenWeight
            + (state.waiting == null ? 0 : state.waiting.array().length);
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

  /** Notes that a cached key differs from what is stored of it. */
  void changed(KeyState state, long wall) {
    if (!state.dirty) {
      state.dirty = true;
      state.dirtySince = wall;
      changed.add(state);
    }
  }

  /** Writes up to so many keys that changed by the wall time. Returns whether more did. */
  boolean writeBack(long changedBy, int most) {
    Iterator<KeyState> oldest = changed.iterator();
    for (int left = most; left > 0; left--) {
      KeyState state = oldest.hasNext() ? oldest.next() : null;
      if (state == null || state.dirtySince > changedBy) {
        return false;
      }
      oldest.remove();
      // A pending key is not settled, and counts as changed again when it is.
      if (state.pending) {
        state.dirty = false;
      } else {
        write(state);
      }
    }
    return true;
  }

  /** Writes every changed key. All are settled. */
  void flush() {
    changed.forEach(this::write);
    changed.clear();
  }

  private void forget(KeyState state) {
    keys.remove(state.key());
    changed.remove(state);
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
