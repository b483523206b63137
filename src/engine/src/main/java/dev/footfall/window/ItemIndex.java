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
 * The tree from each item inside a window to its total weight. A tally that ranks has a second
 * tree, whose keys are the negated count and then the item.
 */
final class ItemIndex {
  private final int totals;
  private final boolean ranks;
  private final RetractableAccumulator weight;
  private final TreeReader reader;
  private final TreeWriter writer;
  private final ByteWriter value = new ByteWriter();
  private final ByteWriter rank = new ByteWriter();

  ItemIndex(MultisetAggregate tally, int firstTree, PageCache pages) {
    totals = firstTree;
    ranks = tally.ranks();
    weight = tally.newWeight();
    reader = new TreeReader(pages);
    writer = new TreeWriter(pages);
  }

  int trees() {
    return ranks ? 2 : 1;
  }

  void add(KeyState state, ByteWriter item, ByteReader partial) {
    long before = load(state, item);
    weight.merge(partial);
    save(state, item, before);
  }

  void subtract(KeyState state, ByteWriter item, ByteReader partial) {
    long before = load(state, item);
    weight.subtract(partial);
    save(state, item, before);
  }

  Items of(KeyState state) {
    return new IndexedItems(reader, state, totals, totals + 1);
  }

  private long load(KeyState state, ByteWriter item) {
    ByteReader total = writer.find(state, totals, item);
    weight.clear();
    if (total != null) {
      weight.merge(total);
    }
    return weight.count();
  }

  private void save(KeyState state, ByteWriter item, long countBefore) {
    if (weight.count() == 0) {
      writer.remove();
    } else {
      weight.write(value.clear());
      writer.put(item, value);
    }
    if (ranks && countBefore > 0) {
      findRank(state, item, countBefore);
      writer.remove();
    }
    if (ranks && weight.count() > 0) {
      findRank(state, item, weight.count());
      writer.put(rank, value.clear());
    }
  }

  private void findRank(KeyState state, ByteWriter item, long count) {
    rank.clear().writeOrdered(-count).write(item.array(), 0, item.size());
    writer.find(state, totals + 1, rank);
  }
}
