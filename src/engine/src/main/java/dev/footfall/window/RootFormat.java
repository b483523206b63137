package dev.footfall.window;

import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import dev.footfall.window.page.PageBuffer;
import dev.footfall.window.page.PageCache;
import dev.footfall.window.page.PageSet;
import dev.footfall.window.page.TreeReader;
import dev.footfall.window.page.TreeWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Serializes the trees of a root: for each tree that is not empty, its name, its top page's length
 * and its top page. This is part of the savepoint format.
 *
 * <p>A tree's <em>name</em> is a number that survives upgrades, unlike its index in memory. The
 * tree of {@link EarlyEvents} is named 0, and the trees of a slot are named {@code 1 + slot * PARTS
 * + part}. In the part {@link #NESTED}, each entry's value is a number and a header with its
 * length, followed by another root in this format.
 */
final class RootFormat {
  static final int EARLY_EVENTS = 0;
  static final int NESTED = 3;

  private static final int PARTS = 4;

  /** Collects the names of a root's trees, in the order of their indexes. */
  static final class Builder {
    private final List<Integer> names = new ArrayList<>();

    /** Adds the first trees of a slot, and returns the index of its part 0. */
    int add(int slot, int parts) {
      int first = names.size();
      for (int part = 0; part < parts; part++) {
        add(name(slot, part));
      }
      return first;
    }

    /** Adds a tree, and returns its index. */
    int add(int name) {
      names.add(name);
      return names.size() - 1;
    }

    /** Returns the index that the next tree will get. */
    int next() {
      return names.size();
    }

    RootFormat build(PageCache pages) {
      return new RootFormat(names, pages);
    }
  }

  private final int[] names;
  private final int[] treeByName;
  private final int[] starts;
  private final TreeReader reader;
  private final TreeWriter writer;
  private boolean dropped;

  private RootFormat(List<Integer> treeNames, PageCache pages) {
    reader = new TreeReader(pages);
    writer = new TreeWriter(pages);
    names = treeNames.stream().mapToInt(Integer::intValue).toArray();
    starts = new int[names.length];
    treeByName = new int[Arrays.stream(names).max().orElse(0) + 1];
    Arrays.fill(treeByName, -1);
    for (int tree = 0; tree < names.length; tree++) {
      treeByName[names[tree]] = tree;
    }
  }

  static int name(int slot, int part) {
    return 1 + slot * PARTS + part;
  }

  PageBuffer empty() {
    return new PageBuffer(new byte[0], new int[names.length]);
  }

  void write(PageBuffer root, ByteWriter out) {
    for (int tree = 0; tree < names.length; tree++) {
      int length = root.length(tree);
      if (length > 0) {
        root.copyTo(tree, out.writeUnsigned(names[tree]).writeUnsigned(length));
      }
    }
  }

  /**
   * Reads the rest of the bytes as a root of the key, and frees the pages of the trees that this
   * format lacks.
   *
   * @param nameShift what to add to each stored name
   */
  PageBuffer read(String key, ByteReader in, int nameShift) {
    int[] lengths = new int[names.length];
    dropped = false;
    while (in.hasMore()) {
      int name = in.readCount() + nameShift;
      int length = in.readCount();
      int tree = name < treeByName.length ? treeByName[name] : -1;
      if (tree < 0) {
        free(key, name, in.read(length));
        dropped = true;
      } else {
        starts[tree] = in.position();
        lengths[tree] = length;
        in.skip(length);
      }
    }
    return gather(in.array(), lengths);
  }

  /** Whether the last {@link #read} freed a tree, so that the root must be stored again. */
  boolean dropped() {
    return dropped;
  }

  /** Empties all the trees of a root. */
  void clear(PageSet pageSet) {
    for (int tree = 0; tree < names.length; tree++) {
      clear(pageSet, tree, names[tree]);
    }
  }

  /** Empties a tree of any root, and frees the pages of the roots that are nested in it. */
  void clear(PageSet pageSet, int tree, int name) {
    if (name != EARLY_EVENTS && (name - 1) % PARTS == NESTED) {
      reader.visit(
          pageSet,
          tree,
          entry -> {
            ByteReader in = ByteReader.of(entry.value());
            in.readUnsigned();
            in.skip(in.readCount());
            while (in.hasMore()) {
              free(pageSet.key(), in.readCount(), in.readSized());
            }
            return true;
          });
    }
    writer.clear(pageSet, tree);
  }

  private void free(String key, int name, byte[] top) {
    clear(new PageSet(key, new PageBuffer(top, new int[] {top.length}), 0), 0, name);
  }

  private PageBuffer gather(byte[] stored, int[] lengths) {
    byte[] bytes = new byte[stored.length];
    int end = 0;
    for (int tree = 0; tree < lengths.length; tree++) {
      if (lengths[tree] > 0) {
        System.arraycopy(stored, starts[tree], bytes, end, lengths[tree]);
        end += lengths[tree];
      }
      lengths[tree] = end;
    }
    return new PageBuffer(bytes, lengths);
  }
}
