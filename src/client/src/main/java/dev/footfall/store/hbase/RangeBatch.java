package dev.footfall.store.hbase;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.filter.MultiRowRangeFilter;
import org.apache.hadoop.hbase.filter.MultiRowRangeFilter.RowRange;

/**
 * Several short ranges of one region that are read in one scan, because a call to HBase costs far
 * more than a row. HBase cannot limit the rows of each range, so the scan as a whole has a limit,
 * and leaves some ranges unanswered if those before them are long.
 *
 * @param ranges in the order of their starts. Each has an upper bound.
 */
record RangeBatch(List<KeyRange> ranges) {
  /** A region server works through one scan on one thread. */
  private static final int MOST_RANGES = 64;

  private static final int ROWS_PER_RANGE = 4;

  /** Groups the ranges. One that has no neighbour in its region is left out. */
  static List<RangeBatch> of(List<KeyRange> ranges, Function<KeyRange, ?> region) {
    Map<Object, List<KeyRange>> byRegion = new LinkedHashMap<>();
    for (KeyRange range : ranges) {
      byRegion.computeIfAbsent(region.apply(range), unused -> new ArrayList<>()).add(range);
    }
    List<RangeBatch> batches = new ArrayList<>();
    for (List<KeyRange> all : byRegion.values()) {
      all.sort(Comparator.comparing(KeyRange::start, Arrays::compareUnsigned));
      for (int from = 0; from + 1 < all.size(); from += MOST_RANGES) {
        batches.add(new RangeBatch(all.subList(from, Math.min(all.size(), from + MOST_RANGES))));
      }
    }
    return batches;
  }

  Scan scan() {
    // The filter sorts and merges its list in place.
    List<RowRange> wanted = new ArrayList<>();
    ranges.forEach(range -> wanted.add(new RowRange(range.start(), true, range.stop(), false)));
    byte[] stop = ranges.stream().map(KeyRange::stop).max(Arrays::compareUnsigned).orElseThrow();
    return new KeyRange(ranges.get(0).start(), stop)
        .scan()
        .setFilter(new MultiRowRangeFilter(wanted))
        .setLimit(limit());
  }

  /**
   * Adds the first rows of each range for which the scan's rows settle what they are.
   *
   * @param pageRows the most rows that are wanted of one range
   */
  void split(List<Result> rows, int pageRows, Map<KeyRange, List<Result>> pages) {
    int from = 0;
    for (KeyRange range : ranges) {
      while (from < rows.size()
          && Arrays.compareUnsigned(rows.get(from).getRow(), range.start()) < 0) {
        from++;
      }
      int to = from;
      while (to < rows.size() && to - from < pageRows && range.contains(rows.get(to).getRow())) {
        to++;
      }
      if (to < rows.size() || to - from == pageRows || rows.size() < limit()) {
        pages.put(range, rows.subList(from, to));
      }
    }
  }

  private int limit() {
    return ROWS_PER_RANGE * ranges.size();
  }
}
