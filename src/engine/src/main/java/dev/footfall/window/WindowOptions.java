package dev.footfall.window;

/**
 * How one {@link ViewWindows} runs. None of this changes a value or the stored format.
 *
 * @param cacheBytes the memory for cached keys and pages
 * @param pageBytes the size past which a page is split
 * @param refreshMillis the age, in wall time, at which a row is next written whole
 * @param live whether rows are written as they change; if not, they are written once, by {@link
 *     ViewWindows#writeAll}, and no key is dropped
 * @param streaming whether an event that is dated after the wall clock waits for its time
 */
public record WindowOptions(
    long cacheBytes, int pageBytes, long refreshMillis, boolean live, boolean streaming) {
  public static final int PAGE_BYTES = 512;

  /** For a run in which every event counts at once. */
  public WindowOptions(long cacheBytes, int pageBytes, long refreshMillis, boolean live) {
    this(cacheBytes, pageBytes, refreshMillis, live, false);
  }

  /** For computing a view once. */
  public static WindowOptions once(long cacheBytes) {
    return new WindowOptions(cacheBytes, PAGE_BYTES, Long.MAX_VALUE, false);
  }
}
