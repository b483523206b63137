package dev.footfall.window;

import dev.footfall.feature.View;
import dev.footfall.window.page.PageStore;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Windows on the heap whose changes can be undone. Trying some more events or a later time then
 * costs as much as that change, however many events came before.
 */
public final class TrialWindows {
  /** A page as it was before a change. */
  @SuppressWarnings("ArrayRecordComponent")
  private record Undo(String key, long page, byte @Nullable [] bytes) {}

  private final MemoryPages pages = new MemoryPages();
  private final Deque<Undo> journal = new ArrayDeque<>();
  private final ViewWindows windows;
  private int depth;

  public TrialWindows(View view, ClassLoader userCode) {
    windows =
        new ViewWindows(
            view,
            Slots.NONE.assign(view),
            WindowOptions.once(ViewWindows.MEMORY_CACHE_BYTES),
            new ViewWindows.Host(new Journaled(), pages, () -> 0, userCode, (row, failures) -> {}));
  }

  /** Returns the windows, which have no clock. Read them with {@link ViewWindows#at}. */
  public ViewWindows windows() {
    return windows;
  }

  /** Runs a trial, and then undoes all that it did to the windows. Trials may be nested. */
  public <T extends @Nullable Object> T trial(Supplier<T> trial) {
    windows.flush();
    int mark = journal.size();
    depth++;
    T result = trial.get();
    windows.flush();
    depth--;
    while (journal.size() > mark) {
      Undo undo = journal.pop();
      if (undo.bytes() == null) {
        pages.delete(undo.key(), undo.page());
      } else {
        pages.write(undo.key(), undo.page(), undo.bytes());
      }
    }
    windows.reload();
    return result;
  }

  private final class Journaled implements PageStore {
    /** Returns a copy, because the caches change their pages in place. */
    @Override
    public byte @Nullable [] read(String key, long page) {
      byte[] bytes = pages.read(key, page);
      return bytes == null ? null : bytes.clone();
    }

    @Override
    public void write(String key, long page, byte[] bytes) {
      remember(key, page);
      pages.write(key, page, bytes);
    }

    @Override
    public void delete(String key, long page) {
      remember(key, page);
      pages.delete(key, page);
    }

    private void remember(String key, long page) {
      if (depth > 0) {
        journal.push(new Undo(key, page, pages.read(key, page)));
      }
    }
  }
}
