package dev.footfall.window.page;

import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Reads the trees that {@link TreeWriter} builds. A tree is identified by its page set and its
 * section in the root. A null {@code from} means the first key. Reads that use a {@link Summary}
 * may change inner pages, because they cache the summaries that they compute.
 */
public final class TreeReader {
  private static final int BATCH = 32;

  /** A copy of one entry. */
  @SuppressWarnings("ArrayRecordComponent")
  public record Entry(byte[] key, byte[] value) {}

  private final PageCache pages;
  private final PageCursor root = new PageCursor();
  private final ByteWriter entry = new ByteWriter();

  public TreeReader(PageCache pages) {
    this.pages = pages;
  }

  /** Returns the smallest key, or null if the tree is empty. It is valid until the next call. */
  public @Nullable ByteReader firstKey(PageSet pageSet, int tree) {
    PageCursor at = root.open(pageSet.root(), tree);
    while (at.next() && at.level() > 0) {
      at.open(pages.get(pageSet, at.child()), 0);
    }
    return at.pageLength() == 0 ? null : at.key();
  }

  /** Returns the greatest key, or null if the tree is empty. It is valid until the next call. */
  public @Nullable ByteReader lastKey(PageSet pageSet, int tree) {
    PageCursor at = root.open(pageSet.root(), tree);
    for (at.seekLast(); at.level() > 0; at.seekLast()) {
      at.open(pages.get(pageSet, at.child()), 0);
    }
    return at.pageLength() == 0 ? null : at.key();
  }

  /** Returns the greatest key below the limit, or null if there is none. */
  public byte @Nullable [] keyBelow(PageSet pageSet, int tree, ByteWriter limit) {
    return keyBelow(pageSet, root.open(pageSet.root(), tree), limit);
  }

  /** Returns copies of up to {@code limit} entries in order, starting at the key {@code from}. */
  public List<Entry> scan(PageSet pageSet, int tree, @Nullable ByteWriter from, int limit) {
    List<Entry> found = new ArrayList<>();
    scan(pageSet, root.open(pageSet.root(), tree), from, limit, found);
    return found;
  }

  /**
   * Passes copies of the entries to the visitor in order, until it returns false. The visitor may
   * change the tree.
   */
  public void visit(PageSet pageSet, int tree, Predicate<Entry> visitor) {
    List<Entry> entries = scan(pageSet, tree, null, BATCH);
    while (entries.stream().allMatch(visitor) && entries.size() == BATCH) {
      entries =
          scan(pageSet, tree, new ByteWriter().write(entries.get(BATCH - 1).key()).write(0), BATCH);
    }
  }

  /**
   * Adds all entries from the key {@code from} onwards to the summary, in order. Because summaries
   * are cached, this reads only O(log n) pages besides those that have changed.
   */
  public void summarize(PageSet pageSet, int tree, @Nullable ByteWriter from, Summary into) {
    summarize(pageSet, root.open(pageSet.root(), tree), from, into);
  }

  /**
   * Returns the first entry at which a running total exceeds the rank. If the total counts events,
   * this finds the event at that index in sorted order, as a median needs.
   *
   * @param total extracts the total from a summary
   */
  public <S extends Summary> Entry entryAtRank(
      PageSet pageSet, int tree, long rank, Supplier<S> summaries, ToLongFunction<S> total) {
    PageCursor page = root.open(pageSet.root(), tree);
    S passed = summaries.get();
    long left = rank;
    while (page.next()) {
      long before = total.applyAsLong(passed);
      if (page.level() == 0) {
        passed.addEntry(page.key(), page.value());
      } else {
        passed.addSummary(childSummary(pageSet, page, passed));
      }
      if (total.applyAsLong(passed) > left) {
        if (page.level() == 0) {
          return new Entry(page.key().readRest(), page.value().readRest());
        }
        left -= before;
        page = child(pageSet, page);
        passed = summaries.get();
      }
    }
    throw new IllegalArgumentException("No entry has the rank " + rank);
  }

  private byte @Nullable [] keyBelow(PageSet pageSet, PageCursor page, ByteWriter limit) {
    if (page.level() == 0) {
      byte[] key = null;
      while (page.next() && page.isBelow(limit)) {
        key = page.key().readRest();
      }
      return key;
    }
    List<Long> children = new ArrayList<>();
    while (page.next() && (children.isEmpty() || page.isBelow(limit))) {
      children.add(page.child());
    }
    byte[] key = null;
    for (int i = children.size() - 1; i >= 0 && key == null; i--) {
      key = keyBelow(pageSet, new PageCursor().open(pages.get(pageSet, children.get(i)), 0), limit);
    }
    return key;
  }

  private void scan(
      PageSet pageSet, PageCursor page, @Nullable ByteWriter from, int limit, List<Entry> out) {
    if (page.level() == 0) {
      for (boolean more = start(page, from); more && out.size() < limit; more = page.next()) {
        out.add(new Entry(page.key().readRest(), page.value().readRest()));
      }
      return;
    }
    if (from != null) {
      page.seekChild(from);
      scan(pageSet, child(pageSet, page), from, limit, out);
    }
    while (out.size() < limit && page.next()) {
      scan(pageSet, child(pageSet, page), null, limit, out);
    }
  }

  private void summarize(
      PageSet pageSet, PageCursor page, @Nullable ByteWriter from, Summary into) {
    if (page.level() == 0) {
      for (boolean more = start(page, from); more; more = page.next()) {
        into.addEntry(page.key(), page.value());
      }
      return;
    }
    if (from != null) {
      page.seekChild(from);
      summarize(pageSet, child(pageSet, page), from, into);
    }
    while (page.next()) {
      into.addSummary(childSummary(pageSet, page, into));
    }
  }

  /** Returns the child's cached summary, after computing and caching it if it is missing. */
  private ByteReader childSummary(PageSet pageSet, PageCursor parent, Summary kind) {
    ByteReader value = parent.value();
    long child = value.readOrdered();
    if (value.hasMore()) {
      return value;
    }
    Summary summary = kind.newEmpty();
    summarize(pageSet, child(pageSet, parent), null, summary);
    ByteWriter link = new ByteWriter().writeOrdered(child);
    summary.write(link);
    parent.replace(TreeWriter.encode(entry.clear(), parent.key(), link));
    value = parent.value();
    value.readOrdered();
    return value;
  }

  private PageCursor child(PageSet pageSet, PageCursor parent) {
    return new PageCursor().open(pages.get(pageSet, parent.child()), 0);
  }

  private static boolean start(PageCursor leaf, @Nullable ByteWriter from) {
    return (from != null && leaf.seek(from)) || leaf.next();
  }
}
