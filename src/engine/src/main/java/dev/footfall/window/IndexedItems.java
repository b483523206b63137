package dev.footfall.window;

import dev.footfall.aggregate.Items;
import dev.footfall.aggregate.MergeableAggregate;
import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import dev.footfall.window.page.Summary;
import dev.footfall.window.page.TreeReader;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * Presents one key's {@link ItemIndex} to a multiset aggregate.
 *
 * @param totals the index of the tree of totals
 * @param ranking the index of the tree that is ordered by frequency, if the aggregate has one
 */
record IndexedItems(TreeReader reader, KeyState state, int totals, int ranking) implements Items {

  /** Summarizes a range of items as their number and the sum of their counts. */
  private static final class Size implements Summary {
    long distinct;
    long total;

    @Override
    public void addEntry(ByteReader item, ByteReader value) {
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

  /** Summarizes a range of items as an aggregate of the items themselves. */
  private record OfItems(MergeableAggregate aggregate, Supplier<MergeableAggregate> empty)
      implements Summary {
    @Override
    public void addEntry(ByteReader item, ByteReader value) {
      aggregate.add(0, item);
    }

    @Override
    public void addSummary(ByteReader summary) {
      aggregate.merge(summary);
    }

    @Override
    public void write(ByteWriter out) {
      aggregate.write(out);
    }

    @Override
    public Summary newEmpty() {
      return new OfItems(empty.get(), empty);
    }
  }

  @Override
  public MergeableAggregate aggregate(Supplier<MergeableAggregate> empty) {
    OfItems all = new OfItems(empty.get(), empty);
    reader.summarize(state, totals, null, all);
    return all.aggregate();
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
    return ByteReader.of(
        reader.entryAtRank(state, totals, rank, Size::new, size -> size.total).key());
  }

  @Override
  public void forEach(BiConsumer<ByteReader, ByteReader> visitor) {
    reader.visit(
        state,
        totals,
        entry -> {
          visitor.accept(ByteReader.of(entry.key()), ByteReader.of(entry.value()));
          return true;
        });
  }

  @Override
  public void byFrequency(Predicate<ByteReader> visitor) {
    reader.visit(
        state,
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
}
