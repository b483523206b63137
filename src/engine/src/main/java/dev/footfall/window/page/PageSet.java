package dev.footfall.window.page;

/**
 * The pages of one owner. Two books may share a key if one numbers its pages upwards and the other
 * downwards.
 */
public class PageSet {
  private final String key;
  private final PageBuffer root;
  private long lastPage;

  /** Pages are numbered away from zero, starting beyond {@code lastPage}. */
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
