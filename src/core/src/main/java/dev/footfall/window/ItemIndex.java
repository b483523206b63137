package dev.footfall.window;

import dev.footfall.aggregate.Items;
import dev.footfall.aggregate.Tally;
import dev.footfall.aggregate.Weight;
import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import dev.footfall.window.page.PageCache;
import dev.footfall.window.page.Summary;
import dev.footfall.window.page.TreeReader;
import dev.footfall.window.page.TreeWriter;

/** The tree from each item inside a window to its total weight. */
final class ItemIndex {
  /** How many items a run has, and the sum of their counts. */
  private static final class Size implements Summary {
    long distinct;
    long total;

    @Override
    public void entry(ByteReader value) {
      distinct++;
      total += value.readUnsigned();
    }

    @Override
    public void run(ByteReader summary) {
      distinct += summary.readUnsigned();
      total += summary.readUnsigned();
    }

    @Override
    public void write(ByteWriter out) {
      out.writeUnsigned(distinct).writeUnsigned(total);
    }

    @Override
    public Summary fresh() {
      return new Size();
    }
  }

  private final int totals;
  private final Weight weight;
  private final TreeReader reader;
  private final TreeWriter writer;
  private final ByteWriter value = new ByteWriter();

  ItemIndex(Tally tally, int firstTree, PageCache pages) {
    totals = firstTree;
    weight = tally.newWeight();
    reader = new TreeReader(pages);
    writer = new TreeWriter(pages);
  }

  int trees() {
    return 1;
  }

  void add(KeyState state, ByteWriter item, ByteReader partial) {
    load(state, item);
    weight.merge(partial);
    save(item);
  }

  void subtract(KeyState state, ByteWriter item, ByteReader partial) {
    load(state, item);
    weight.subtract(partial);
    save(item);
  }

  Items of(KeyState state) {
    return () -> size(state).distinct;
  }

  private Size size(KeyState state) {
    Size size = new Size();
    reader.summarize(state, totals, null, size);
    return size;
  }

  private void load(KeyState state, ByteWriter item) {
    ByteReader total = writer.find(state, totals, item);
    weight.clear();
    if (total != null) {
      weight.merge(total);
    }
  }

  private void save(ByteWriter item) {
    if (weight.count() == 0) {
      writer.remove();
    } else {
      weight.write(value.clear());
      writer.put(item, value);
    }
  }
}
