package dev.footfall.window;

import dev.footfall.window.page.PageStore;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A page store on the heap, with one key group, for windows that need no Flink state. */
final class MemoryPages implements PageStore, KeyGroupLayout {
  private record PageId(String key, long page) {}

  private final Map<PageId, byte[]> pages = new HashMap<>();

  @Override
  public byte @Nullable [] read(String key, long page) {
    return pages.get(new PageId(key, page));
  }

  @Override
  public void write(String key, long page, byte[] bytes) {
    pages.put(new PageId(key, page), bytes);
  }

  @Override
  public void delete(String key, long page) {
    pages.remove(new PageId(key, page));
  }

  @Override
  public List<String> anchors() {
    return List.of("");
  }

  @Override
  public int indexOf(String key) {
    return 0;
  }
}
