package dev.footfall.window;

import dev.footfall.window.page.PageStore;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Pages on the heap, in one shard. */
final class MemoryPages implements PageStore, KeyGroupLayout {
  private record Name(String key, long page) {}

  private final Map<Name, byte[]> pages = new HashMap<>();

  @Override
  public byte @Nullable [] read(String key, long page) {
    return pages.get(new Name(key, page));
  }

  @Override
  public void write(String key, long page, byte[] bytes) {
    pages.put(new Name(key, page), bytes);
  }

  @Override
  public void delete(String key, long page) {
    pages.remove(new Name(key, page));
  }

  @Override
  public List<String> anchors() {
    return List.of("");
  }

  @Override
  public int of(String key) {
    return 0;
  }
}
