package dev.footfall.pipeline.join;

import dev.footfall.pipeline.state.RowState;
import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import dev.footfall.window.page.PageBuffer;
import dev.footfall.window.page.PageCache;
import dev.footfall.window.page.PageSet;
import dev.footfall.window.page.PageStore;
import dev.footfall.window.page.TreeReader;
import dev.footfall.window.page.TreeWriter;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Keeps each key's versions in a tree, newest first. A typical key is one entry of the state, and a
 * key with very many versions costs O(log n). This is the per-event path, and its layout is part of
 * the savepoint format.
 *
 * <p>A tree's keys are the versions' orders with every bit inverted. The entry {@code k<key>} holds
 * the last page number and the top page, and {@code p<number>:<key>} holds any other page.
 */
final class VersionTrees implements PageStore {
  private static final String ROOT = "k";
  private static final int PAGE_BYTES = 1_024;
  private static final long PAGE_CACHE_BYTES = 4 << 20;
  private static final int BATCH = 32;

  /** A version, with the bytes that {@link JoinedVersion} reads. */
  @SuppressWarnings("ArrayRecordComponent")
  record Entry(byte[] order, byte[] value) {}

  private final RowState state;
  private final PageCache pages = new PageCache(this, PAGE_BYTES, () -> PAGE_CACHE_BYTES);
  private final TreeReader reader = new TreeReader(pages);
  private final TreeWriter writer = new TreeWriter(pages);
  private final ByteWriter name = new ByteWriter();
  private final ByteWriter bytes = new ByteWriter();
  private long wall;

  VersionTrees(RowState state) {
    this.state = state;
  }

  /** Returns the key whose root is the state's entry with this name, or null for another entry. */
  static @Nullable String keyOf(String entry) {
    return entry.startsWith(ROOT) ? entry.substring(ROOT.length()) : null;
  }

  /** Returns a key's tree, which is valid until another key's is changed. */
  PageSet open(String key) {
    byte[] saved = state.get(key, ROOT + key);
    ByteReader in = saved == null ? null : ByteReader.of(saved);
    long lastPage = in == null ? 0 : in.readUnsigned();
    byte[] top = in == null ? new byte[0] : in.readRest();
    return new PageSet(key, new PageBuffer(top, new int[] {top.length}), lastPage);
  }

  /** Returns the newest version that is at or before the time and passes the test, or null. */
  @Nullable Entry at(PageSet tree, long time, Predicate<Entry> test) {
    return from(tree, name.clear().writeOrdered(time).toArray(), test);
  }

  /** Returns the newest version that is no newer than the order and passes the test, or null. */
  @Nullable Entry from(PageSet tree, byte[] order, Predicate<Entry> test) {
    name.clear().write(inverted(order));
    try {
      for (int limit = 1; ; limit = BATCH) {
        List<TreeReader.Entry> found = reader.scan(tree, 0, name, limit);
        for (TreeReader.Entry each : found) {
          Entry entry = new Entry(inverted(each.key()), each.value());
          if (test.test(entry)) {
            return entry;
          }
        }
        if (found.size() < limit) {
          return null;
        }
        name.clear().write(found.get(limit - 1).key()).write(0);
      }
    } finally {
      pages.trim();
    }
  }

  @Nullable Entry newest(PageSet tree) {
    return from(tree, new byte[0], any -> true);
  }

  /** Passes the versions to the visitor, newest first. It may change the tree. */
  void forEach(PageSet tree, Consumer<Entry> visitor) {
    reader.visit(
        tree,
        0,
        entry -> {
          visitor.accept(new Entry(inverted(entry.key()), entry.value()));
          pages.trim();
          return true;
        });
  }

  /** Adds or replaces a version, or removes it if the value is null. */
  void put(PageSet tree, byte[] order, byte @Nullable [] value, long now) {
    wall = now;
    boolean found = writer.find(tree, 0, name.clear().write(inverted(order))) != null;
    if (value != null) {
      writer.put(name, bytes.clear().write(value));
    } else if (found) {
      writer.remove();
    }
    tree.root().copyTo(0, bytes.clear().writeUnsigned(tree.lastPage()));
    state.put(tree.key(), ROOT + tree.key(), tree.root().isEmpty() ? null : bytes.toArray(), now);
  }

  /** Stores every change. */
  void flush() {
    pages.flush();
    state.flush();
  }

  @Override
  public byte @Nullable [] read(String key, long page) {
    byte[] saved = state.get(key, pageName(key, page));
    // The cache changes a page in place.
    return saved == null ? null : saved.clone();
  }

  @Override
  public void write(String key, long page, byte[] value) {
    state.put(key, pageName(key, page), value, wall);
  }

  @Override
  public void delete(String key, long page) {
    state.put(key, pageName(key, page), null, wall);
  }

  private static String pageName(String key, long page) {
    return "p" + page + ":" + key;
  }

  private static byte[] inverted(byte[] order) {
    byte[] flipped = new byte[order.length];
    for (int i = 0; i < order.length; i++) {
      flipped[i] = (byte) ~order[i];
    }
    return flipped;
  }
}
