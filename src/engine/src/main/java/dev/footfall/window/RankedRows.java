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

    boolean isOlderThan(Row other) {
      return Arrays.compareUnsigned(key, other.key) < 0;
    }
  }

  private final RowRanking ranking;
  private final int timeBytes;
  private final Level level;
  private final List<List<Integer>> groupKeys;
  private final RowProjection projection;
  private final ByteReader in = new ByteReader();
  private final ByteWriter out = new ByteWriter();
  private byte[] decoded = {};
  private long time;

  /**
   * Creates the projection.
   *
   * @param groupKeys {@link Nesting#rankedKeys}
   * @param keyed whether some rows are a keyed table's. Their times take a byte more, because they
   *     can be as late as the year 9999.
   */
  RankedRows(
      RowRanking ranking,
      Level level,
      List<List<Integer>> groupKeys,
      boolean keyed,
      ClassLoader userCode) {
    timeBytes = SliceKey.WIDTH + (keyed ? 1 : 0);
    this.ranking = ranking;
    this.level = level;
    this.groupKeys = groupKeys;
    projection = new RowProjection(level, userCode);
  }

  /** Creates the row of an event, from the bytes that {@link RowRanking} wrote. */
  Row row(long rowTime, byte[] input) {
    ByteReader bytes = ByteReader.of(input);
    int sortBytes = bytes.readCount();
    return new Row(
        new ByteWriter().writeFixed(rowTime - SliceKey.OLDEST, timeBytes).write(bytes).toArray(),
        sortBytes);
  }

  /** Reads the time with which a row's key starts. */
  long time(ByteReader key) {
    return key.readFixed(timeBytes) + SliceKey.OLDEST;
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
      time = time(in.wrap(decoded));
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
