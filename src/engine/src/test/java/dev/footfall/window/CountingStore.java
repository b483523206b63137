package dev.footfall.window;

import dev.footfall.window.page.PageStore;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A page store for tests, which keeps pages in a map and counts the bytes that are read and
 * written.
 */
public final class CountingStore implements PageStore, KeyGroupLayout {
  private record PageId(String key, long page) {}

  private final Map<PageId, byte[]> pages = new HashMap<>();
  private long bytesMoved;

  public CountingStore copy() {
    CountingStore copy = new CountingStore();
    copy.pages.putAll(pages);
    return copy;
  }

  public int size() {
    return pages.size();
  }

  public long bytesMoved() {
    return bytesMoved;
  }

  @Override
  public byte[] read(String key, long page) {
    byte[] bytes = pages.get(new PageId(key, page));
    bytesMoved += bytes == null ? 0 : bytes.length;
    return bytes == null ? null : bytes.clone();
  }

  @Override
  public void write(String key, long page, byte[] bytes) {
    bytesMoved += bytes.length;
    pages.put(new PageId(key, page), bytes.clone());
  }

  @Override
  public void delete(String key, long page) {
    pages.remove(new PageId(key, page));
  }

  @Override
  public List<String> anchors() {
    return List.of("u0", "u1");
  }

  @Override
  public int indexOf(String key) {
    return (key.hashCode() + 1) & 1;
  }
}
