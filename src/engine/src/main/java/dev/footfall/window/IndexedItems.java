package dev.footfall.window;

import dev.footfall.aggregate.Items;
import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import dev.footfall.window.page.Summary;
import dev.footfall.window.page.TreeReader;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Predicate;

/**
 * Presents one key's {@link ItemIndex} to a multiset aggregate.
 *
 * @param totals the index of the tree of totals
 * @param ranking the index of the tree that is ordered by frequency, if the aggregate has one
 */
record IndexedItems(TreeReader reader, KeyState state, int totals, int ranking) implements Items {
  private static final int BATCH = 32;

  /** Summarizes a range of items as their number and the sum of their counts. */
  private static final class Size implements Summary {
    long distinct;
    long total;

    @Override
    public void addEntry(ByteReader value) {
      distinct++;
      total += value.readUnsigned();
    }

    @Override
    public void addSummary(ByteReader summary) {
      distinct += summary.readUnsigned();
      total += summary.readUnsigned();
    }

    @Override
    public void write(ByteWriter out) {
      out.writeUnsigned(distinct).writeUnsigned(total);
    }

    @Override
    public Summary newEmpty() {
      return new Size();
    }
  }

  @Override
  public long distinct() {
    return size().distinct;
  }

  @Override
  public long total() {
    return size().total;
  }

  @Override
  public ByteReader at(long rank) {
    return ByteReader.of(reader.keyAtRank(state, totals, rank, Size::new, size -> size.total));
  }

  @Override
  public void forEach(BiConsumer<ByteReader, ByteReader> visitor) {
    scan(
        totals,
        entry -> {
          visitor.accept(ByteReader.of(entry.key()), ByteReader.of(entry.value()));
          return true;
        });
  }

  @Override
  public void byFrequency(Predicate<ByteReader> visitor) {
    scan(
        ranking,
        entry -> {
          ByteReader item = ByteReader.of(entry.key());
          item.readOrdered();
          return visitor.test(item);
        });
  }

  private Size size() {
    Size size = new Size();
    reader.summarize(state, totals, null, size);
    return size;
  }

  private void scan(int tree, Predicate<TreeReader.Entry> visitor) {
    List<TreeReader.Entry> entries = reader.scan(state, tree, null, BATCH);
    while (entries.stream().allMatch(visitor) && entries.size() == BATCH) {
      ByteWriter from = new ByteWriter().write(entries.get(BATCH - 1).key()).write(0);
      entries = reader.scan(state, tree, from, BATCH);
    }
  }
}
