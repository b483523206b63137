package dev.footfall.window;

import dev.footfall.feature.RowNumbers;
import dev.footfall.time.TimeWindow;
import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import dev.footfall.window.page.PageCache;
import dev.footfall.window.page.Summary;
import dev.footfall.window.page.TreeReader;
import dev.footfall.window.page.TreeWriter;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a key's newest rows in order, and feeds another {@link Aggregation} with those that have
 * certain row numbers. A new row pushes at most one row into each range of numbers, and one out of
 * it. This is the per-event path.
 *
 * <p>An entry's key is the row's time, its sort keys and its columns, so the oldest row comes
 * first. Its value is the number of copies and the length of the sort keys. A row that is pushed
 * past the limit is dropped, because rows expire oldest first and it can never return. If rows can
 * also leave, as those of a keyed table do, all are kept. A second tree holds the rows that have
 * yet to pass an upper time bound.
 */
final class NewestRows implements Aggregation {
  static final int TREES = 2;

  private static final class Copies implements Summary {
    long total;

    @Override
    public void addEntry(ByteReader key, ByteReader value) {
      addSummary(value);
    }

    @Override
    public void addSummary(ByteReader summary) {
      total += summary.readUnsigned();
    }

    @Override
    public void write(ByteWriter out) {
      out.writeUnsigned(total);
    }

    @Override
    public Summary newEmpty() {
      return new Copies();
    }
  }

  /** The indexes of the aggregates that read the same row numbers. */
  private record Range(RowNumbers rows, BitSet aggregates) {}

  private final TimeWindow window;
  private final boolean keepsAll;
  private final int limit;
  private final RankedRows inputs;
  private final Aggregation target;
  private final List<Range> ranges = new ArrayList<>();
  private final int ranked;
  private final int waiting;
  private final TreeReader reader;
  private final TreeWriter writer;
  private final ByteWriter key = new ByteWriter();
  private final ByteWriter value = new ByteWriter();

  NewestRows(
      TimeWindow window,
      boolean keepsAll,
      RankedRows inputs,
      Aggregation target,
      int firstTree,
      PageCache pages) {
    this.window = window;
    this.keepsAll = keepsAll;
    this.inputs = inputs;
    this.target = target;
    limit = inputs.limit();
    inputs
        .aggregatesByRows()
        .forEach((rows, aggregates) -> ranges.add(new Range(rows, aggregates)));
    ranked = firstTree;
    waiting = firstTree + 1;
    reader = new TreeReader(pages);
    writer = new TreeWriter(pages);
  }

  @Override
  public void add(KeyState state, List<AggregateInput> events, BitSet measures) {
    long start = window.start(state.asOf);
    long end = window.end(state.asOf);
    for (AggregateInput event : events) {
      byte[] input = event.inputs()[0];
      if (input != null && measures.get(0) && event.time() >= start) {
        RankedRows.Row row = inputs.row(event.time(), input);
        if (event.time() < end) {
          rank(state, row);
        } else {
          count(state, waiting, row, 1);
        }
      }
    }
  }

  @Override
  public boolean retract(KeyState state, AggregateInput event, BitSet measures) {
    byte[] input = event.inputs()[0];
    if (input == null) {
      return true;
    }
    RankedRows.Row row = inputs.row(event.time(), input);
    if (writer.find(state, waiting, key.clear().write(row.key())) != null) {
      count(state, waiting, row, -1);
      return true;
    }
    if (event.time() < window.start(state.asOf)) {
      return true;
    }
    boolean present = writer.find(state, ranked, key) != null;
    if (!keepsAll) {
      // The row cannot be taken out, because the one that would take its place may have been
      // dropped.
      return !present;
    }
    if (present) {
      shift(state, row, false);
      count(state, ranked, row, -1);
    }
    return present;
  }

  @Override
  public long settle(KeyState state) {
    long next = TimeWindow.NEVER;
    while (state.root().length(waiting) > 0
        && (next = window.enters(oldestTime(state, waiting))) <= state.asOf) {
      RankedRows.Row row = oldest(state, waiting);
      count(state, waiting, row, -1);
      rank(state, row);
      next = TimeWindow.NEVER;
    }
    while (state.root().length(ranked) > 0) {
      long leaves = window.leaves(oldestTime(state, ranked));
      if (leaves > state.asOf) {
        next = Math.min(next, leaves);
        break;
      }
      expireOldest(state);
    }
    return Math.min(next, target.settle(state));
  }

  @Override
  public MeasureSet results() {
    return target.results();
  }

  @Override
  public void rederive(KeyState state) {
    target.clear(state);
    forEachRow(
        state,
        (row, number) ->
            ranges.stream()
                .filter(range -> range.rows().contains(number))
                .forEach(range -> enter(state, row, range)));
  }

  @Override
  public void clear(KeyState state) {
    writer.clear(state, ranked);
    writer.clear(state, waiting);
    target.clear(state);
  }

  @Override
  public void visitRows(KeyState state, RowVisitor visitor) {
    if (target instanceof InnerGroups) {
      target.visitRows(state, visitor);
    } else {
      forEachRow(state, (row, number) -> visitor.visit(inputs.cells(row), number));
    }
  }

  private void rank(KeyState state, RankedRows.Row row) {
    count(state, ranked, row, 1);
    long total = shift(state, row, true);
    if (total > limit && !keepsAll) {
      count(state, ranked, oldest(state, ranked), -1);
    }
  }

  /**
   * Applies to each range the difference that a row of the tree makes, or undoes it. Returns the
   * number of rows.
   */
  private long shift(KeyState state, RankedRows.Row row, boolean enters) {
    long total = total(state);
    for (Range range : ranges) {
      RowNumbers rows = range.rows();
      if (total < rows.first()) {
        continue;
      }
      RankedRows.Row pushedIn = rows.first() == 1 ? row : at(state, total - rows.first());
      RankedRows.Row entering = pushedIn.isOlderThan(row) ? pushedIn : row;
      RankedRows.Row leaving = total > rows.last() ? at(state, total - rows.last() - 1) : null;
      if (leaving == null || leaving.isOlderThan(entering)) {
        replace(state, enters ? leaving : entering, enters ? entering : leaving, range);
      }
    }
    return total;
  }

  private void replace(
      KeyState state,
      RankedRows.@Nullable Row leaving,
      RankedRows.@Nullable Row entering,
      Range range) {
    if (entering != null) {
      enter(state, entering, range);
    }
    if (leaving != null) {
      leave(state, leaving, range);
    }
  }

  private void expireOldest(KeyState state) {
    RankedRows.Row row = oldest(state, ranked);
    long number = total(state);
    for (Range range : ranges) {
      if (range.rows().contains(number)) {
        leave(state, row, range);
      }
    }
    count(state, ranked, row, -1);
  }

  private void enter(KeyState state, RankedRows.Row row, Range range) {
    target.add(
        state, List.of(inputs.project(state.key(), row, range.aggregates())), range.aggregates());
  }

  private void leave(KeyState state, RankedRows.Row row, Range range) {
    if (!target.retract(
        state, inputs.project(state.key(), row, range.aggregates()), range.aggregates())) {
      throw new IllegalStateException(
          "Window state lacks a ranked row. Does a function of the view give different results for the same arguments?");
    }
  }

  private void forEachRow(KeyState state, ObjLongConsumer<RankedRows.Row> visitor) {
    long[] number = {total(state)};
    reader.visit(
        state,
        ranked,
        entry -> {
          for (long left = ByteReader.of(entry.value()).readUnsigned(); left > 0; left--) {
            visitor.accept(rowOf(entry), number[0]--);
          }
          return true;
        });
  }

  private void count(KeyState state, int tree, RankedRows.Row row, int sign) {
    ByteReader entry = writer.find(state, tree, key.clear().write(row.key()));
    long copies = sign + (entry == null ? 0 : entry.readUnsigned());
    if (copies == 0) {
      writer.remove();
    } else {
      writer.put(key, value.clear().writeUnsigned(copies).writeUnsigned(row.sortBytes()));
    }
  }

  private long total(KeyState state) {
    Copies all = new Copies();
    reader.summarize(state, ranked, null, all);
    return all.total;
  }

  /** Returns the row that has this many older ones. */
  private RankedRows.Row at(KeyState state, long older) {
    return older == 0
        ? oldest(state, ranked)
        : rowOf(reader.entryAtRank(state, ranked, older, Copies::new, copies -> copies.total));
  }

  private RankedRows.Row oldest(KeyState state, int tree) {
    return rowOf(reader.scan(state, tree, null, 1).get(0));
  }

  private long oldestTime(KeyState state, int tree) {
    return inputs.time(Objects.requireNonNull(reader.firstKey(state, tree)));
  }

  private static RankedRows.Row rowOf(TreeReader.Entry entry) {
    ByteReader entryValue = ByteReader.of(entry.value());
    entryValue.readUnsigned();
    return new RankedRows.Row(entry.key(), entryValue.readCount());
  }
}
