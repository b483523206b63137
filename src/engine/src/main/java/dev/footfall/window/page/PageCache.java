package dev.footfall.window.page;

import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.LongSupplier;

/**
 * A write-back cache of the numbered pages of all page sets. It evicts the least recently used page
 * first, and writes a changed page to the store only on eviction or on {@link #flush}.
 */
public final class PageCache {
  private static final int ENTRY_OVERHEAD = 96;

  private record PageId(String key, long number) {}

  private static final class Page {
    final PageBuffer buffer;
    boolean stored;
    int weight;

    Page(PageBuffer buffer, boolean stored) {
      this.buffer = buffer;
      this.stored = stored;
    }
  }

  private final PageStore store;
  private final int pageBytes;
  private final LongSupplier allowance;
  private final Map<PageId, Page> pages = new LinkedHashMap<>(256, 0.75f, true);
  private long weight;

  /**
   * Creates an empty cache.
   *
   * @param pageBytes the size above which a page is split. It may differ from the size with which
   *     the stored pages were written.
   * @param allowance gives the number of bytes that the cache may currently hold
   */
  public PageCache(PageStore store, int pageBytes, LongSupplier allowance) {
    this.store = store;
    this.pageBytes = pageBytes;
    this.allowance = allowance;
  }

  public long weight() {
    return weight;
  }

  /** Writes every changed page. */
  public void flush() {
    pages.forEach(this::write);
  }

  /**
   * Evicts pages until the cache fits its allowance. Call this only between tree operations,
   * because a change to an evicted page would be lost.
   */
  public void trim() {
    long limit = allowance.getAsLong();
    if (weight <= limit) {
      return;
    }
    Iterator<Map.Entry<PageId, Page>> eldest = pages.entrySet().iterator();
    while (weight > limit && eldest.hasNext()) {
      Map.Entry<PageId, Page> entry = eldest.next();
      write(entry.getKey(), entry.getValue());
      weight -= entry.getValue().weight;
      eldest.remove();
    }
  }

  int pageBytes() {
    return pageBytes;
  }

  PageBuffer get(PageSet pageSet, long number) {
    PageId name = new PageId(pageSet.key(), number);
    Page page = pages.get(name);
    if (page == null) {
      byte[] bytes = store.read(pageSet.key(), number);
      if (bytes == null) {
        throw new IllegalStateException("Window state lacks page " + number + " of a key");
      }
      page = new Page(PageBuffer.of(bytes), true);
      pages.put(name, page);
    }
    weigh(page);
    return page.buffer;
  }

  long create(PageSet pageSet, byte[] bytes) {
    long number = pageSet.newPage();
    Page page = new Page(PageBuffer.of(bytes), false);
    page.buffer.dirty = true;
    pages.put(new PageId(pageSet.key(), number), page);
    weigh(page);
    return number;
  }

  void delete(PageSet pageSet, long number) {
    Page page = pages.remove(new PageId(pageSet.key(), number));
    weight -= page == null ? 0 : page.weight;
    if (page == null || page.stored) {
      store.delete(pageSet.key(), number);
    }
  }

  private void weigh(Page page) {
    int current = ENTRY_OVERHEAD + page.buffer.weight();
    weight += current - page.weight;
    page.weight = current;
  }

  private void write(PageId name, Page page) {
    if (page.buffer.dirty) {
      store.write(name.key(), name.number(), page.buffer.copy(0));
      page.buffer.dirty = false;
      page.stored = true;
    }
  }
}
