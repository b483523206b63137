package dev.footfall.window;

import dev.footfall.aggregate.Items;
import dev.footfall.aggregate.MultisetAggregate;
import dev.footfall.aggregate.RetractableAccumulator;
import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import dev.footfall.window.page.PageCache;
import dev.footfall.window.page.TreeReader;
import dev.footfall.window.page.TreeWriter;

/**
 * Maintains the tree that maps each distinct item inside a multiset aggregate's window to the
 * item's accumulator over the whole window. An aggregate that ranks items by frequency has a second
 * tree, whose keys are the negated count followed by the item, so that the most frequent item comes
 * first.
 */
final class ItemIndex {
  private final int totals;
  private final boolean ranks;
  private final RetractableAccumulator accumulator;
  private final TreeReader reader;
  private final TreeWriter writer;
  private final ByteWriter value = new ByteWriter();
  private final ByteWriter rank = new ByteWriter();

  ItemIndex(MultisetAggregate aggregate, int firstTree, PageCache pages) {
    totals = firstTree;
    ranks = aggregate.ranks();
    accumulator = aggregate.newAccumulator();
    reader = new TreeReader(pages);
    writer = new TreeWriter(pages);
  }

  int trees() {
    return ranks ? 2 : 1;
  }

  void add(KeyState state, ByteWriter item, ByteReader partial) {
    long before = load(state, item);
    accumulator.merge(partial);
    save(state, item, before);
  }

  /** Returns false, and changes nothing, if the index lacks the item. */
  boolean subtract(KeyState state, ByteWriter item, ByteReader partial) {
    long before = load(state, item);
    if (before > 0) {
      accumulator.subtract(partial);
      save(state, item, before);
    }
    return before > 0;
  }

  Items of(KeyState state) {
    return new IndexedItems(reader, state, totals, totals + 1);
  }

  private long load(KeyState state, ByteWriter item) {
    ByteReader total = writer.find(state, totals, item);
    accumulator.clear();
    if (total != null) {
      accumulator.merge(total);
    }
    return accumulator.count();
  }

  private void save(KeyState state, ByteWriter item, long countBefore) {
    if (accumulator.count() == 0) {
      writer.remove();
    } else {
      accumulator.write(value.clear());
      writer.put(item, value);
    }
    if (ranks && countBefore > 0) {
      findRank(state, item, countBefore);
      writer.remove();
    }
    if (ranks && accumulator.count() > 0) {
      findRank(state, item, accumulator.count());
      writer.put(rank, value.clear());
    }
  }

  private void findRank(KeyState state, ByteWriter item, long count) {
    rank.clear().writeOrdered(-count).write(item.array(), 0, item.size());
    writer.find(state, totals + 1, rank);
  }
}
