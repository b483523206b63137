package dev.footfall.batch.load;

import dev.footfall.schema.EventTable;
import dev.footfall.store.Store;
import dev.footfall.store.event.EventKey;
import dev.footfall.store.event.EventRowCodec;
import dev.footfall.store.event.StoredEvent;
import dev.footfall.store.meta.EventSchema;
import dev.footfall.writer.EventWriter;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes backfilled events and their index rows as HFiles, and loads such files. For one thread.
 */
public final class BulkEventWriter implements AutoCloseable {
  private static final int MOST_INDEX_ROWS = 1_000_000;
  private static final int TYPES_A_DAY = 4;

  private final BulkTable events;
  private final BulkTable index;
  private final EventRowCodec rows;
  private final @Nullable Predicate<StoredEvent> isNew;
  private final LongConsumer writtenTimes;
  private final long stamp;
  private final List<BulkEvent> tied = new ArrayList<>();
  private final List<byte[]> indexRows = new ArrayList<>();
  private long order;

  /**
   * If there is a test of what {@code isNew}, it is asked of each event in row-key order, and only
   * those are written.
   */
  public BulkEventWriter(
      Store store,
      EventTable table,
      String staging,
      long stamp,
      @Nullable Predicate<StoredEvent> isNew,
      LongConsumer writtenTimes) {
    this.isNew = isNew;
    this.writtenTimes = writtenTimes;
    events = new BulkTable(store, store.names().events(), staging);
    index = new BulkTable(store, store.names().index(), staging);
    rows = new EventRowCodec(EventSchema.of(table, store.settings()));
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
    tied.add(BulkEvent.read(encoded, rows.names()));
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
    if (isNew != null) {
      List<BulkEvent> wanted =
          tied.stream().filter(event -> isNew.test(rows.decode(event.row()))).toList();
      tied.clear();
      tied.addAll(wanted);
    }
    int sharing = 0;
    for (int i = 0; i < tied.size(); i++) {
      BulkEvent event = tied.get(i);
      sharing = Math.max(sharing, i + 1);
      while (sharing < tied.size()
          && Arrays.equals(tied.get(sharing).row().row(), event.row().row())) {
        sharing++;
      }
      // Keys descend by offset, so the first of those that share one gets the highest.
      event.number(sharing - i - 1L);
      events.append(event.row(), stamp);
      writtenTimes.accept(EventKey.time(event.row().row()));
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
