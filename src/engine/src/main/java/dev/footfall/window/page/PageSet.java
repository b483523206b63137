package dev.footfall.window.page;

/**
 * The B+ trees of one owner: a root buffer that holds each tree's top page, and a counter that
 * numbers the other pages. Two page sets may be stored under the same key if one numbers its pages
 * upwards and the other downwards. A view's key and a key group's timers do so.
 */
public class PageSet {
  private final String key;
  private final PageBuffer root;
  private long lastPage;

  /** Creates a page set whose new pages are numbered away from zero, beyond {@code lastPage}. */
  public PageSet(String key, PageBuffer root, long lastPage) {
    this.key = key;
    this.root = root;
    this.lastPage = lastPage;
  }

  public final String key() {
    return key;
  }

  public final PageBuffer root() {
    return root;
  }

  public final long lastPage() {
    return lastPage;
  }

  final long newPage() {
    lastPage += lastPage < 0 ? -1 : 1;
    return lastPage;
  }
}
