package dev.footfall.window.page;

import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Changes B+ trees, one entry at a time. First call {@link #find}, which remembers the path to the
 * entry, and then {@link #put} or {@link #remove}. Nothing else may use the page set between the
 * two calls.
 *
 * <p>A page is split when it is full and deleted when it is empty, but pages are never merged. A
 * change drops the cached summaries along its path, and {@link TreeReader} recomputes them on
 * demand.
 */
public final class TreeWriter {
  private static final int MIN_ENTRIES_TO_SPLIT = 6;
  private static final PageSet NO_PAGE_SET = new PageSet("", PageBuffer.of(new byte[0]), 0);

  private final PageCache pages;
  private final int leafScale;
  private final List<PageCursor> path = new ArrayList<>(List.of(new PageCursor()));
  private final ByteWriter entry = new ByteWriter();
  private final ByteWriter link = new ByteWriter();
  private final ByteReader scratch = new ByteReader();
  private PageSet pageSet = NO_PAGE_SET;
  private int depth;
  private long evictionsAtFind;

  public TreeWriter(PageCache pages) {
    this(pages, 1);
  }

  /**
   * Creates a writer whose leaves are this many times the usual size, which suits large entries.
   */
  public TreeWriter(PageCache pages, int leafScale) {
    this.pages = pages;
    this.leafScale = leafScale;
  }

  /** Returns the key's value, or null if it is absent. The value is valid until the next call. */
  public @Nullable ByteReader find(PageSet owner, int tree, ByteWriter key) {
    pageSet = owner;
    depth = 0;
    evictionsAtFind = pages.evictions();
    PageCursor at = path.get(0).open(owner.root(), tree);
    while (at.level() > 0) {
      at.seekChild(key);
      if (++depth == path.size()) {
        path.add(new PageCursor());
      }
      at = path.get(depth).open(pages.get(owner, at.child()), 0);
    }
    return at.seek(key) ? at.value() : null;
  }

  /**
   * Repeats the last {@link #find} after other page sets have been used, but not this one. It
   * searches again only if a page of the path may have been evicted.
   */
  public void resume(int tree, ByteWriter key) {
    if (pages.evictions() != evictionsAtFind) {
      find(pageSet, tree, key);
    }
  }

  /** Inserts or replaces the entry of the key that was just passed to {@link #find}. */
  public void put(ByteWriter key, ByteWriter value) {
    encode(entry.clear(), scratch.wrap(key.array(), 0, key.size()), value);
    path.get(depth).replace(entry);
    for (int level = depth; level > 0; level--) {
      PageCursor parent = path.get(level - 1);
      forgetSummary(parent);
      split(path.get(level), parent);
    }
    if (isFull(path.get(0))) {
      growRoot();
    }
    trim();
  }

  /** Removes the entry that {@link #find} has just found. */
  public void remove() {
    path.get(depth).replace(entry.clear());
    for (int level = depth; level > 0; level--) {
      PageCursor parent = path.get(level - 1);
      if (path.get(level).pageLength() == 0) {
        pages.delete(pageSet, parent.child());
        parent.replace(entry.clear());
      } else {
        forgetSummary(parent);
      }
    }
    shrinkRoot();
    trim();
  }

  /** Empties a tree. */
  public void clear(PageSet owner, int tree) {
    PageCursor root = new PageCursor().open(owner.root(), tree);
    deleteChildren(owner, root);
    root.replacePage(new byte[0]);
  }

  static ByteWriter encode(ByteWriter out, ByteReader key, ByteWriter value) {
    out.writeUnsigned(key.end() - (long) key.position()).write(key);
    return out.writeUnsigned(value.size()).write(value.array(), 0, value.size());
  }

  private void deleteChildren(PageSet owner, PageCursor page) {
    while (page.level() > 0 && page.next()) {
      if (page.level() > 1) {
        deleteChildren(owner, new PageCursor().open(pages.get(owner, page.child()), 0));
      }
      pages.delete(owner, page.child());
    }
  }

  private void trim() {
    if (depth > 0) {
      pages.trim();
    }
  }

  private void forgetSummary(PageCursor parent) {
    ByteReader value = parent.value();
    long child = value.readOrdered();
    if (value.hasMore()) {
      parent.replace(encode(entry.clear(), parent.key(), link.clear().writeOrdered(child)));
    }
  }

  private boolean isFull(PageCursor page) {
    return page.pageLength() > pages.pageBytes() * (page.level() == 0 ? leafScale : 1)
        && entries(page) >= MIN_ENTRIES_TO_SPLIT;
  }

  private static int entries(PageCursor page) {
    int count = 0;
    for (page.rewind(); page.next(); ) {
      count++;
    }
    return count;
  }

  private void split(PageCursor page, PageCursor parent) {
    if (!isFull(page)) {
      return;
    }
    int half = entries(page) / 2;
    page.rewind();
    for (int i = 0; i <= half; i++) {
      page.next();
    }
    byte[] least = page.key().readRest();
    long sibling = pages.create(pageSet, page.cut());
    parent.skipToGap();
    parent.replace(encode(entry.clear(), scratch.wrap(least), link.clear().writeOrdered(sibling)));
  }

  private void growRoot() {
    PageCursor root = path.get(0);
    long child = pages.create(pageSet, root.copyPage());
    entry.clear().write(root.level() + 1);
    encode(entry, scratch.wrap(new byte[0]), link.clear().writeOrdered(child));
    root.replacePage(entry.toArray());
    root.next();
    split(new PageCursor().open(pages.get(pageSet, child), 0), root);
  }

  private void shrinkRoot() {
    PageCursor root = path.get(0).rewind();
    while (root.level() > 0 && root.next() && root.isLast()) {
      long child = root.child();
      root.replacePage(pages.get(pageSet, child).copy(0));
      pages.delete(pageSet, child);
    }
  }
}
