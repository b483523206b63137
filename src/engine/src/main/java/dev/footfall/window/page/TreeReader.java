package dev.footfall.window.page;

import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Reads the trees that {@link TreeWriter} keeps. A null {@code from} means the first key. */
public final class TreeReader {
  /** A copy of one entry. */
  @SuppressWarnings("ArrayRecordComponent")
  public record Entry(byte[] key, byte[] value) {}

  private final PageCache pages;
  private final PageCursor root = new PageCursor();
  private final ByteWriter entry = new ByteWriter();

  public TreeReader(PageCache pages) {
    this.pages = pages;
  }

  /** The least key, valid until the next call, or null. */
  public @Nullable ByteReader firstKey(PageSet book, int tree) {
    PageCursor at = root.open(book.root(), tree);
    while (at.next() && at.level() > 0) {
      at.open(pages.get(book, at.child()), 0);
    }
    return at.pageLength() == 0 ? null : at.key();
  }

  /** The greatest key, valid until the next call, or null. */
  public @Nullable ByteReader lastKey(PageSet book, int tree) {
    PageCursor at = root.open(book.root(), tree);
    for (at.seekLast(); at.level() > 0; at.seekLast()) {
      at.open(pages.get(book, at.child()), 0);
    }
    return at.pageLength() == 0 ? null : at.key();
  }

  /** The greatest key below the limit, or null. */
  public byte @Nullable [] keyBelow(PageSet book, int tree, ByteWriter limit) {
    return keyBelow(book, root.open(book.root(), tree), limit);
  }

  /** Up to {@code most} entries, in order. */
  public List<Entry> scan(PageSet book, int tree, @Nullable ByteWriter from, int most) {
    List<Entry> found = new ArrayList<>();
    scan(book, root.open(book.root(), tree), from, most, found);
    return found;
  }

  /** Gives the summary all entries from a key on, in order, reading O(log n) unchanged pages. */
  public void summarize(PageSet book, int tree, @Nullable ByteWriter from, Summary into) {
    summarize(book, root.open(book.root(), tree), from, into);
  }

  /** The key of the entry that brings a running total, which the summaries give, past the rank. */
  public <S extends Summary> byte[] keyAtRank(
      PageSet book, int tree, long rank, Supplier<S> summaries, ToLongFunction<S> total) {
    PageCursor page = root.open(book.root(), tree);
    S passed = summaries.get();
    long left = rank;
    while (page.next()) {
      long before = total.applyAsLong(passed);
      if (page.level() == 0) {
        passed.entry(page.value());
      } else {
        passed.run(childSummary(book, page, passed));
      }
      if (total.applyAsLong(passed) > left) {
        if (page.level() == 0) {
          return page.key().readRest();
        }
        left -= before;
        page = child(book, page);
        passed = summaries.get();
      }
    }
    throw new IllegalArgumentException("No entry has the rank " + rank);
  }

  private byte @Nullable [] keyBelow(PageSet book, PageCursor page, ByteWriter limit) {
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
      key = keyBelow(book, new PageCursor().open(pages.get(book, children.get(i)), 0), limit);
    }
    return key;
  }

  private void scan(
      PageSet book, PageCursor page, @Nullable ByteWriter from, int most, List<Entry> out) {
    if (page.level() == 0) {
      for (boolean more = start(page, from); more && out.size() < most; more = page.next()) {
        out.add(new Entry(page.key().readRest(), page.value().readRest()));
      }
      return;
    }
    if (from != null) {
      page.seekChild(from);
      scan(book, child(book, page), from, most, out);
    }
    while (out.size() < most && page.next()) {
      scan(book, child(book, page), null, most, out);
    }
  }

  private void summarize(PageSet book, PageCursor page, @Nullable ByteWriter from, Summary into) {
    if (page.level() == 0) {
      for (boolean more = start(page, from); more; more = page.next()) {
        into.entry(page.value());
      }
      return;
    }
    if (from != null) {
      page.seekChild(from);
      summarize(book, child(book, page), from, into);
    }
    while (page.next()) {
      into.run(childSummary(book, page, into));
    }
  }

  /** The summary in a parent's entry, worked out and kept there if a change has dropped it. */
  private ByteReader childSummary(PageSet book, PageCursor parent, Summary kind) {
    ByteReader value = parent.value();
    long child = value.readOrdered();
    if (value.hasMore()) {
      return value;
    }
    Summary summary = kind.fresh();
    summarize(book, child(book, parent), null, summary);
    ByteWriter link = new ByteWriter().writeOrdered(child);
    summary.write(link);
    parent.replace(TreeWriter.encode(entry.clear(), parent.key(), link));
    value = parent.value();
    value.readOrdered();
    return value;
  }

  private PageCursor child(PageSet book, PageCursor parent) {
    return new PageCursor().open(pages.get(book, parent.child()), 0);
  }

  private static boolean start(PageCursor leaf, @Nullable ByteWriter from) {
    return (from != null && leaf.seek(from)) || leaf.next();
  }
}
