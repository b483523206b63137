package dev.footfall.window.page;

import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.LongSupplier;

/**
 * A write-back cache of the numbered pages of all page sets. It evicts the least recently used page
 * first, and writes a changed page to the store only on eviction, {@link #writeBack} or {@link
 * #flush}.
 */
public final class PageCache {
  private static final int ENTRY_OVERHEAD = 160;

  private record PageId(String key, long number) {
    /**
     * The default would give the same hash to many pages of keys that differ in their last digit.
     */
    @Override
    public int hashCode() {
      return key.hashCode() + Long.hashCode(number * 0x9E3779B97F4A7C15L);
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof PageId id && number == id.number && key.equals(id.key);
    }
  }

  private static final class Page {
    final WriteBackQueue.Link<Page> link = new WriteBackQueue.Link<>();
    final PageId name;
    final PageBuffer buffer;
    boolean stored;
    int weight;

    Page(PageId name, PageBuffer buffer, boolean stored) {
      this.name = name;
      this.buffer = buffer;
      this.stored = stored;
    }
  }

  private final PageStore store;
  private final int pageBytes;
  private final LongSupplier allowance;
  private final Map<PageId, Page> pages = new LinkedHashMap<>(256, 0.75f, true);

  /** The pages that may have changed since they were stored, in the order of their first use. */
  private final WriteBackQueue<Page> used = new WriteBackQueue<>(this::write);

  private long weight;
  private long evictions;

  /**
   * The time of the last call to {@link #writeBack}, which saves reading the clock for each page.
   */
  private long now;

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
    used.writeAll();
  }

  /**
   * Writes up to {@code limit} pages that changed a while ago, and returns whether there may be
   * more. Call this only between tree operations.
   */
  public boolean writeBack(long wall, int limit) {
    now = wall;
    return used.writeDue(wall, limit);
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
    Iterator<Page> eldest = pages.values().iterator();
    while (weight > limit && eldest.hasNext()) {
      Page page = eldest.next();
      forget(page);
      write(page);
      eldest.remove();
      evictions++;
    }
  }

  /** Empties the cache, which must just have been flushed. */
  public void clear() {
    pages.clear();
    weight = 0;
  }

  long evictions() {
    return evictions;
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
      page = new Page(name, PageBuffer.of(bytes), true);
      pages.put(name, page);
    }
    use(page);
    return page.buffer;
  }

  long create(PageSet pageSet, byte[] bytes) {
    long number = pageSet.newPage();
    Page page = new Page(new PageId(pageSet.key(), number), PageBuffer.of(bytes), false);
    page.buffer.dirty = true;
    pages.put(page.name, page);
    use(page);
    return number;
  }

  void delete(PageSet pageSet, long number) {
    Page page = pages.remove(new PageId(pageSet.key(), number));
    if (page != null) {
      forget(page);
    }
    if (page == null || page.stored) {
      store.delete(pageSet.key(), number);
    }
  }

  private void forget(Page page) {
    weight -= page.weight;
    used.remove(page.link);
  }

  private void use(Page page) {
    used.add(page, page.link, now);
    int current = ENTRY_OVERHEAD + page.buffer.weight();
    weight += current - page.weight;
    page.weight = current;
  }

  private void write(Page page) {
    if (page.buffer.dirty) {
      store.write(page.name.key(), page.name.number(), page.buffer.copy(0));
      page.buffer.dirty = false;
      page.stored = true;
    }
  }
}
