package dev.footfall.window.page;

import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.LongSupplier;

/** A write-back cache of the pages below the roots, which drops the least recently used. */
public final class PageCache {
  private static final int ENTRY_OVERHEAD = 96;

  private record Name(String key, long number) {}

  private static final class Page {
    final PageBuffer sheet;
    boolean stored;
    int weight;

    Page(PageBuffer sheet, boolean stored) {
      this.sheet = sheet;
      this.stored = stored;
    }
  }

  private final PageStore store;
  private final int pageBytes;
  private final LongSupplier allowance;
  private final Map<Name, Page> pages = new LinkedHashMap<>(256, 0.75f, true);
  private long weight;

  /**
   * @param pageBytes the size past which a page is split; any size reads pages of any other
   * @param allowance the bytes that this cache may hold at present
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

  /** Returns to the allowance. No tree may be in the middle of an operation. */
  public void trim() {
    long limit = allowance.getAsLong();
    if (weight <= limit) {
      return;
    }
    Iterator<Map.Entry<Name, Page>> eldest = pages.entrySet().iterator();
    while (weight > limit && eldest.hasNext()) {
      Map.Entry<Name, Page> entry = eldest.next();
      write(entry.getKey(), entry.getValue());
      weight -= entry.getValue().weight;
      eldest.remove();
    }
  }

  int pageBytes() {
    return pageBytes;
  }

  PageBuffer get(PageSet book, long number) {
    Name name = new Name(book.key(), number);
    Page page = pages.get(name);
    if (page == null) {
      byte[] bytes = store.read(book.key(), number);
      if (bytes == null) {
        throw new IllegalStateException("Window state lacks page " + number + " of a key");
      }
      page = new Page(PageBuffer.of(bytes), true);
      pages.put(name, page);
    }
    weigh(page);
    return page.sheet;
  }

  long create(PageSet book, byte[] bytes) {
    long number = book.newPage();
    Page page = new Page(PageBuffer.of(bytes), false);
    page.sheet.dirty = true;
    pages.put(new Name(book.key(), number), page);
    weigh(page);
    return number;
  }

  void delete(PageSet book, long number) {
    Page page = pages.remove(new Name(book.key(), number));
    weight -= page == null ? 0 : page.weight;
    if (page == null || page.stored) {
      store.delete(book.key(), number);
    }
  }

  private void weigh(Page page) {
    int current = ENTRY_OVERHEAD + page.sheet.weight();
    weight += current - page.weight;
    page.weight = current;
  }

  private void write(Name name, Page page) {
    if (page.sheet.dirty) {
      store.write(name.key(), name.number(), page.sheet.copy(0));
      page.sheet.dirty = false;
      page.stored = true;
    }
  }
}
