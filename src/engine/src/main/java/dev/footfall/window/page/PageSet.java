package dev.footfall.window.page;

import org.jspecify.annotations.Nullable;

/**
 * The B+ trees of one owner: a root buffer that holds each tree's top page, and a counter that
 * numbers the other pages. Two page sets may be stored under the same key if one numbers its pages
 * upwards and the other downwards. A view's key and a key group's timers do so.
 */
public class PageSet {
  private final String key;
  private final PageBuffer root;
  private final @Nullable PageSet owner;
  private long lastPage;

  /** Creates a page set whose new pages are numbered away from zero, beyond {@code lastPage}. */
  public PageSet(String key, PageBuffer root, long lastPage) {
    this.key = key;
    this.root = root;
    this.lastPage = lastPage;
    owner = null;
  }

  /**
   * Creates a page set whose root is kept in an entry of the owner's, and whose pages the owner
   * numbers.
   */
  public PageSet(PageSet owner, PageBuffer root) {
    this.owner = owner;
    this.root = root;
    key = owner.key;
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
    if (owner != null) {
      return owner.newPage();
    }
    lastPage += lastPage < 0 ? -1 : 1;
    return lastPage;
  }
}
