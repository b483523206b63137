package dev.footfall.window;

/**
 * Says how a {@link ViewWindows} runs. None of these options changes a value or the stored format.
 *
 * @param cacheBytes the memory for cached keys and pages
 * @param pageBytes the size above which a page is split
 * @param refreshMillis the wall-clock time after a row's full write at which it needs another
 * @param live whether rows are written as they change. If not, {@link ViewWindows#writeAll} writes
 *     them once, and no key is dropped.
 * @param streaming whether an event that is dated after the wall clock waits for its time
 */
public record WindowOptions(
    long cacheBytes, int pageBytes, long refreshMillis, boolean live, boolean streaming) {
  public static final int PAGE_BYTES = 512;

  /** Creates options for a run in which every event counts immediately. */
  public WindowOptions(long cacheBytes, int pageBytes, long refreshMillis, boolean live) {
    this(cacheBytes, pageBytes, refreshMillis, live, false);
  }

  /** Returns options for computing a view once. */
  public static WindowOptions once(long cacheBytes) {
    return new WindowOptions(cacheBytes, PAGE_BYTES, Long.MAX_VALUE, false);
  }
}
