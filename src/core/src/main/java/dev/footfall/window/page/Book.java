package dev.footfall.window.page;

/**
 * The pages of one owner. Two books may share a key if one numbers its pages upwards and the other
 * downwards.
 */
public class Book {
  private final String key;
  private final Sheet root;
  private long lastPage;

  /** Pages are numbered away from zero, starting beyond {@code lastPage}. */
  public Book(String key, Sheet root, long lastPage) {
    this.key = key;
    this.root = root;
    this.lastPage = lastPage;
  }

  public final String key() {
    return key;
  }

  public final Sheet root() {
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
