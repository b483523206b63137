package dev.footfall.store.hbase;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.apache.hadoop.hbase.HRegionLocation;
import org.apache.hadoop.hbase.client.AsyncTable;
import org.apache.hadoop.hbase.client.AsyncTableRegionLocator;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.jspecify.annotations.Nullable;

/** Reads one table with blocking calls, and turns failures into messages for the user. */
public final class TableReader {
  private final AsyncTable<?> table;
  private final HBaseCalls calls;

  public TableReader(AsyncTable<?> table, HBaseCalls calls) {
    this.table = table;
    this.calls = calls;
  }

  public List<Result> get(List<Get> rows) {
    return calls.await(table.getAll(rows), "read " + table.getName());
  }

  /**
   * Runs several short scans concurrently, and returns the rows of each. It starts none after the
   * deadline, when nobody would wait for them.
   */
  public List<List<Result>> read(List<Scan> scans, Deadline deadline) {
    if (deadline.hasPassed()) {
      throw calls.failure("read " + table.getName(), new TimeoutException());
    }
    List<CompletableFuture<List<Result>>> started = scans.stream().map(table::scanAll).toList();
    return started.stream()
        .map(rows -> calls.await(rows, "read " + table.getName(), deadline.left()))
        .toList();
  }

  /**
   * Reads the first rows of many short ranges in a few scans. A range that is not in the result
   * needs a scan of its own.
   *
   * @param pageRows the most rows that are wanted of one range
   */
  public Map<KeyRange, List<Result>> firstPages(
      List<KeyRange> ranges, int pageRows, Deadline deadline) {
    // A scan visits its regions one after another, so none is given ranges of two.
    AsyncTableRegionLocator locator = table.getRegionLocator();
    Map<KeyRange, Future<HRegionLocation>> regions = new HashMap<>();
    ranges.forEach(range -> regions.put(range, locator.getRegionLocation(range.start())));
    String task = "read " + table.getName();
    List<RangeBatch> batches =
        RangeBatch.of(
            ranges,
            range ->
                calls
                    .await(Objects.requireNonNull(regions.get(range)), task, deadline.left())
                    .getRegion());
    List<List<Result>> rows = read(batches.stream().map(RangeBatch::scan).toList(), deadline);
    Map<KeyRange, List<Result>> pages = new HashMap<>();
    for (int i = 0; i < batches.size(); i++) {
      batches.get(i).split(rows.get(i), pageRows, pages);
    }
    return pages;
  }

  /** Streams the rows as they arrive. Closing the stream ends the scan. */
  public Stream<Result> scan(Scan scan) {
    ResultScanner scanner = table.getScanner(scan);
    return Stream.generate(() -> next(scanner)).takeWhile(Objects::nonNull).onClose(scanner::close);
  }

  private @Nullable Result next(ResultScanner scanner) {
    try {
      return scanner.next();
    } catch (IOException e) {
      throw calls.failure("read " + table.getName(), e);
    }
  }
}
