package dev.footfall.window;

import dev.footfall.aggregate.RowRanking;
import dev.footfall.feature.Level;
import dev.footfall.feature.RowNumbers;
import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import dev.footfall.value.ValueCodec;
import java.time.Instant;
import java.util.Arrays;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Turns the rows that {@link NewestRows} keeps into inputs for the aggregates over them. This is
 * the per-event path.
 */
final class RankedRows {
  /**
   * A ranked row, whose key sorts the oldest row first.
   *
   * @param sortBytes the length of the sort keys, which lie between the time and the columns
   */
  @SuppressWarnings("ArrayRecordComponent")
  record Row(byte[] key, int sortBytes) {
    /** Creates the row of an event, from the bytes that {@link RowRanking} wrote. */
    static Row of(long time, byte[] input) {
      ByteReader in = ByteReader.of(input);
      int sortBytes = in.readCount();
      return new Row(
          new ByteWriter().writeFixed(time - SliceKey.OLDEST, SliceKey.WIDTH).write(in).toArray(),
          sortBytes);
    }

    static long time(ByteReader key) {
      return key.readFixed(SliceKey.WIDTH) + SliceKey.OLDEST;
    }

    boolean isOlderThan(Row other) {
      return Arrays.compareUnsigned(key, other.key) < 0;
    }
  }

  private final RowRanking ranking;
  private final Level level;
  private final List<List<Integer>> groupKeys;
  private final RowProjection projection;
  private final ByteReader in = new ByteReader();
  private final ByteWriter out = new ByteWriter();
  private byte[] decoded = {};
  private long time;

  /** Creates the projection. {@code groupKeys} is {@link Nesting#rankedKeys}. */
  RankedRows(RowRanking ranking, Level level, List<List<Integer>> groupKeys, ClassLoader userCode) {
    this.ranking = ranking;
    this.level = level;
    this.groupKeys = groupKeys;
    projection = new RowProjection(level, userCode);
  }

  int limit() {
    return ranking.limit();
  }

  /**
   * Returns the indexes of the aggregates that read each range of row numbers. Empty ranges are
   * left out.
   */
  Map<RowNumbers, BitSet> aggregatesByRows() {
    Map<RowNumbers, BitSet> byRows = new LinkedHashMap<>();
    for (int i = 0; i < level.aggregates().size(); i++) {
      byRows.computeIfAbsent(level.aggregates().get(i).rows(), unused -> new BitSet()).set(i);
    }
    byRows.keySet().removeIf(rows -> rows.first() > rows.last());
    return byRows;
  }

  /** Returns the row's cells, in an array that the next call reuses. */
  @Nullable Object[] cells(Row row) {
    if (row.key() != decoded) {
      decoded = row.key();
      time = Row.time(in.wrap(decoded));
      in.skip(row.sortBytes());
      projection.row[0] = Instant.ofEpochMilli(time);
      ranking.readColumns(in, projection.row, 1);
      projection.begin(time);
    }
    return projection.row;
  }

  /**
   * Returns the row's arguments for some of the aggregates, followed by its key in each inner
   * grouping.
   */
  AggregateInput project(String key, Row row, BitSet aggregates) {
    @Nullable Object[] cells = cells(row);
    int count = level.aggregates().size();
    byte[] @Nullable [] inputs = new byte[count + groupKeys.size()][];
    for (int i = aggregates.nextSetBit(0); i >= 0; i = aggregates.nextSetBit(i + 1)) {
      inputs[i] = projection.arguments(i);
    }
    for (int i = 0; i < groupKeys.size(); i++) {
      out.clear();
      for (int cell : groupKeys.get(i)) {
        ValueCodec.writeNullable(level.columns().get(cell).type(), cells[cell], out);
      }
      inputs[count + i] = out.toArray();
    }
    return new AggregateInput(key, time, inputs);
  }
}
