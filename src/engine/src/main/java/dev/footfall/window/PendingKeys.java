package dev.footfall.window;

import java.util.ArrayDeque;
import java.util.List;
import java.util.function.Consumer;

/**
 * Queues the keys whose changes are not yet written, oldest first. A key that is settled for
 * another reason stays in the queue, and is skipped when its turn comes.
 */
final class PendingKeys {
  private static final int MAX_SIZE = 20_000;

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
   * Settles and writes up to {@code limit} keys that have been pending since the given wall-clock
   * time or earlier. Returns whether there may be more.
   */
  boolean write(long since, int limit) {
    for (int i = 0; i < limit; i++) {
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
    if (queue.size() > MAX_SIZE) {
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
