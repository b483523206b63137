package dev.footfall.store;

import dev.footfall.feature.EventTable;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/**
 * Writes backfilled events and their index rows as HFiles, and loads such files. For one thread.
 */
public final class BulkEventWriter implements AutoCloseable {
  private static final int MOST_INDEX_ROWS = 1_000_000;
  private static final int TYPES_A_DAY = 4;

  private final BulkTable events;
  private final BulkTable index;
  private final List<CellName> names;
  private final long stamp;
  private final List<BulkEvent> tied = new ArrayList<>();
  private final List<byte[]> indexRows = new ArrayList<>();
  private long order;

  public BulkEventWriter(Store store, EventTable table, String staging, long stamp) {
    events = new BulkTable(store, store.names().events(), staging);
    index = new BulkTable(store, store.names().index(), staging);
    names = new EventRows(EventSchema.of(table, store.settings())).names();
    this.stamp = stamp;
  }

  /** Finds a row's region, by its place among the event table's. */
  public record Regions(List<byte[]> starts) implements Serializable {
    public static Regions of(Store store) {
      return new Regions(BulkTable.regionStarts(store, store.names().events()));
    }

    public int of(byte[] rowKey) {
      return BulkTable.regionOf(starts, rowKey);
    }
  }

  /**
   * Events must come by their {@link BulkEvent#order}. Those that share one are sorted in memory.
   */
  public void add(byte[] encoded, long itsOrder) throws IOException {
    if (itsOrder != order) {
      writeTied();
      order = itsOrder;
    }
    tied.add(BulkEvent.read(encoded, names));
  }

  /** Completes the files, and returns those that have been written since the last call. */
  public List<String> finish() throws IOException {
    writeTied();
    writeIndex();
    return Stream.concat(events.finish().stream(), index.finish().stream()).toList();
  }

  public void load(List<String> files) throws IOException {
    events.load(files);
    index.load(files);
  }

  @Override
  public void close() throws IOException {
    try (index) {
      events.close();
    }
  }

  private void writeTied() throws IOException {
    tied.sort((a, b) -> Arrays.compareUnsigned(a.row().row(), b.row().row()));
    BulkEvent first = null;
    int before = 0;
    for (BulkEvent event : tied) {
      before =
          first != null && Arrays.equals(event.row().row(), first.row().row()) ? before + 1 : 0;
      first = before == 0 ? event : first;
      event.number(before);
      events.append(event.row(), stamp);
      if (!isAmongLast(event.indexRow())) {
        indexRows.add(event.indexRow());
      }
    }
    tied.clear();
    if (indexRows.size() >= MOST_INDEX_ROWS) {
      writeIndex();
    }
  }

  /** A day's events of a few types take turns, so this keeps most repeats out of the sort. */
  private boolean isAmongLast(byte[] indexRow) {
    for (int i = indexRows.size() - 1; i >= Math.max(0, indexRows.size() - TYPES_A_DAY); i--) {
      if (Arrays.equals(indexRows.get(i), indexRow)) {
        return true;
      }
    }
    return false;
  }

  private void writeIndex() throws IOException {
    indexRows.sort(Arrays::compareUnsigned);
    for (int i = 0; i < indexRows.size(); i++) {
      if (i == 0 || !Arrays.equals(indexRows.get(i - 1), indexRows.get(i))) {
        index.append(EventWriter.indexRow(indexRows.get(i)), stamp);
      }
    }
    indexRows.clear();
  }
}
