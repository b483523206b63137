package dev.footfall.window;

import java.util.ArrayDeque;
import java.util.List;
import java.util.function.Consumer;

/**
 * The keys with changes that are not yet written, longest first. A key that has been settled
 * meanwhile keeps its place in the queue, and is passed over.
 */
final class PendingKeys {
  private static final int MOST = 20_000;

  private final ArrayDeque<KeyState> queue = new ArrayDeque<>();
  private final Consumer<KeyState> settle;

  PendingKeys(Consumer<KeyState> settle) {
    this.settle = settle;
  }

  void add(KeyState state, long wall) {
    if (!state.pending) {
      state.pending = true;
      state.since = wall;
      queue.add(state);
    }
  }

  List<KeyState> all() {
    return queue.stream().filter(state -> state.pending).toList();
  }

  /**
   * Writes up to so many keys that have been pending since the wall time. Returns whether more are.
   */
  boolean write(long since, int most) {
    for (int i = 0; i < most; i++) {
      KeyState state = queue.peek();
      if (state == null || (state.pending && state.since > since)) {
        return false;
      }
      writeNext();
    }
    return true;
  }

  void writeAll() {
    while (!queue.isEmpty()) {
      writeNext();
    }
  }

  void trim() {
    if (queue.size() > MOST) {
      writeNext();
    }
  }

  private void writeNext() {
    KeyState state = queue.remove();
    if (state.pending) {
      settle.accept(state);
    }
  }
}
