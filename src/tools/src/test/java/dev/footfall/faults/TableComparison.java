package dev.footfall.faults;

import dev.footfall.job.TestPipeline;
import java.io.IOException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.hadoop.hbase.util.MD5Hash;

/**
 * Compares the raw cells of the HBase tables with the cells that the documented formats require for
 * a list of events, and collects the differences.
 */
final class TableComparison {
  private static final byte[] SEPARATOR = {0, 1};
  private static final int POSITION_IN_SOURCE = 9;

  final List<String> differences = new ArrayList<>();
  long cells;

  private final TestPipeline pipeline;
  private final Connection hbase;
  private final List<SentEvent> events;

  TableComparison(TestPipeline pipeline, Connection hbase, List<SentEvent> events) {
    this.pipeline = pipeline;
    this.hbase = hbase;
    this.events = events;
  }

  /**
   * Compares the views' tables. Each row must be correct at its own as-of time, or at {@code clock}
   * if that is later.
   */
  TableComparison profiles(long clock) throws IOException {
    for (ReferenceView view : ReferenceView.values()) {
      Map<String, List<SentEvent>> rows = new HashMap<>();
      view.byKey(events).forEach((key, own) -> rows.put(salt(key) + "-" + key, own));
      scan(view.table(), rows, (row, own) -> profile(view, row, own, clock));
    }
    return this;
  }

  TableComparison events(int stream) throws IOException {
    byte[] tag = Bytes.add(new byte[] {'s'}, Bytes.toBytes((short) ~stream));
    Map<String, SentEvent> rows = new HashMap<>();
    Map<String, SentEvent> index = new HashMap<>();
    for (SentEvent event : events) {
      byte[] user = Bytes.add(Bytes.toBytes(salt(event.user()) + event.user()), SEPARATOR);
      rows.put(
          Bytes.toStringBinary(
              Bytes.add(
                  user,
                  Bytes.toBytes(Long.MAX_VALUE - event.time()),
                  Bytes.add(tag, Bytes.toBytes("i" + event.id())))),
          event);
      String date =
          LocalDate.ofInstant(Instant.ofEpochMilli(event.time()), ZoneOffset.ofHours(8))
              .format(DateTimeFormatter.BASIC_ISO_DATE);
      index.put(
          salt(event.user()).charAt(0) + event.type() + "\\x00\\x01" + date + event.user(), event);
    }
    scan("user_event_behavior", rows, this::event);
    scan(
        "user_event_index",
        index,
        (row, any) -> compare(row, cellsOf(row), Map.of("seen", new byte[] {-1})));
    return this;
  }

  private void profile(ReferenceView view, Result row, List<SentEvent> own, long clock) {
    Map<String, byte[]> found = cellsOf(row);
    byte[] cell = found.remove("meta:as_of");
    long asOf = cell == null ? Long.MIN_VALUE : Bytes.toLong(cell);
    if (asOf > System.currentTimeMillis() + 1) {
      differences.add(name(row) + " is as of the future");
    }

    long newest = own.stream().mapToLong(SentEvent::time).max().orElseThrow();
    compare(row, found, view.cells(own, Math.max(Math.max(asOf, clock), newest + 1)));
    if (asOf <= newest) {
      differences.add(name(row) + " is as of " + asOf + ", not after its event of " + newest);
    }
  }

  private void event(Result row, SentEvent event) {
    Map<String, byte[]> found = cellsOf(row);
    found.computeIfPresent("source", (name, cell) -> Bytes.copy(cell, POSITION_IN_SOURCE, 12));
    compare(
        row,
        found,
        Map.of(
            "event_type", Bytes.toBytes(event.type()),
            "product_id", Bytes.toBytes(event.product()),
            "price", Bytes.toBytes(event.price()),
            "source", Bytes.add(Bytes.toBytes(event.partition()), Bytes.toBytes(event.offset()))));
  }

  private <T> void scan(String name, Map<String, T> expected, BiConsumer<Result, T> check)
      throws IOException {
    try (Table table = hbase.getTable(pipeline.table(name));
        ResultScanner rows = table.getScanner(new Scan())) {
      for (Result row : rows) {
        T source = expected.remove(name(row));
        if (source == null) {
          differences.add(name + " has the extra row " + name(row));
        } else {
          check.accept(row, source);
        }
      }
    }
    expected.keySet().forEach(row -> differences.add(name + " lacks the row " + row));
  }

  private void compare(Result row, Map<String, byte[]> found, Map<String, byte[]> expected) {
    Set<String> names = new HashSet<>(found.keySet());
    names.addAll(expected.keySet());
    for (String name : names) {
      cells++;
      if (!Arrays.equals(found.get(name), expected.get(name))) {
        differences.add(
            "%s %s is %s, not %s"
                .formatted(
                    name(row),
                    name,
                    Bytes.toStringBinary(found.get(name)),
                    Bytes.toStringBinary(expected.get(name))));
      }
    }
  }

  private static Map<String, byte[]> cellsOf(Result row) {
    Map<String, byte[]> cells = new HashMap<>();
    for (Cell cell : row.rawCells()) {
      cells.put(Bytes.toString(CellUtil.cloneQualifier(cell)), CellUtil.cloneValue(cell));
    }
    return cells;
  }

  private static String name(Result row) {
    return Bytes.toStringBinary(row.getRow());
  }

  static String salt(String key) {
    return MD5Hash.getMD5AsHex(Bytes.toBytes(key)).substring(0, 4);
  }
}
