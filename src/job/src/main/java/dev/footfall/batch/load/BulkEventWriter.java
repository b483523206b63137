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
 * Writes backfilled events and their index rows as HFiles, and bulk loads those files. Not
 * thread-safe.
 */
final class BulkEventWriter implements AutoCloseable {
  private static final int MAX_INDEX_ROWS = 1_000_000;
  private static final int RECENT_INDEX_ROWS = 4;

  private final BulkTable events;
  private final BulkTable index;
  private final EventRowCodec rows;
  private final @Nullable Predicate<StoredEvent> isNew;
  private final LongConsumer writtenTimes;
  private final long timestamp;
  private final List<BulkEvent> sameOrder = new ArrayList<>();
  private final List<byte[]> indexRows = new ArrayList<>();
  private long order;

  /**
   * Creates a writer.
   *
   * @param timestamp the timestamp of every cell
   * @param isNew tests each event, in row key order, and only the events that pass are written;
   *     null to write all
   * @param writtenTimes receives the time of each event that is written
   */
  BulkEventWriter(
      Store store,
      EventTable table,
      Staging staging,
      long timestamp,
      @Nullable Predicate<StoredEvent> isNew,
      LongConsumer writtenTimes) {
    this.isNew = isNew;
    this.writtenTimes = writtenTimes;
    events = new BulkTable(store, store.names().events(), staging);
    index = new BulkTable(store, store.names().index(), staging);
    rows = new EventRowCodec(EventSchema.of(table, store.settings()));
    this.timestamp = timestamp;
  }

  /**
   * The sorted start keys of the event table's regions, for finding the index of a row's region.
   */
  record Regions(List<byte[]> starts) implements Serializable {
    static Regions of(Store store) {
      return new Regions(BulkTable.regionStarts(store, store.names().events()));
    }

    int of(byte[] rowKey) {
      return BulkTable.regionOf(starts, rowKey);
    }
  }

  /**
   * Adds an event. Events must be added in ascending {@link BulkEvent#order}. Those with the same
   * order are buffered, and sorted by row key in memory.
   */
  void add(byte[] encoded, long eventOrder) throws IOException {
    if (eventOrder != order) {
      writeSameOrder();
      order = eventOrder;
    }
    sameOrder.add(BulkEvent.read(encoded, rows.names()));
  }

  /** Completes the files, and returns those that have been written since the last call. */
  List<String> finish() throws IOException {
    writeSameOrder();
    writeIndex();
    return Stream.concat(events.finish().stream(), index.finish().stream()).toList();
  }

  void load(List<String> files) throws IOException {
    events.load(files);
    index.load(files);
  }

  @Override
  public void close() throws IOException {
    try (index) {
      events.close();
    }
  }

  private void writeSameOrder() throws IOException {
    sameOrder.sort((a, b) -> Arrays.compareUnsigned(a.row().row(), b.row().row()));
    if (isNew != null) {
      List<BulkEvent> wanted =
          sameOrder.stream().filter(event -> isNew.test(rows.decode(event.row()))).toList();
      sameOrder.clear();
      sameOrder.addAll(wanted);
    }
    int sharing = 0;
    for (int i = 0; i < sameOrder.size(); i++) {
      BulkEvent event = sameOrder.get(i);
      sharing = Math.max(sharing, i + 1);
      while (sharing < sameOrder.size()
          && Arrays.equals(sameOrder.get(sharing).row().row(), event.row().row())) {
        sharing++;
      }
      // Row keys sort by descending offset, so the first of the events that share a key gets the
      // highest offset.
      event.setOffset(sharing - i - 1L);
      events.append(event.row(), timestamp);
      writtenTimes.accept(EventKey.time(event.row().row()));
      if (event.indexRow().length > 0 && !isRecent(event.indexRow())) {
        indexRows.add(event.indexRow());
      }
    }
    sameOrder.clear();
    if (indexRows.size() >= MAX_INDEX_ROWS) {
      writeIndex();
    }
  }

  /**
   * Returns whether the index row is one of the last few that were added. A user's events of one
   * day usually alternate between a few types, so this check keeps most duplicates out of the sort.
   */
  private boolean isRecent(byte[] indexRow) {
    for (int i = indexRows.size() - 1;
        i >= Math.max(0, indexRows.size() - RECENT_INDEX_ROWS);
        i--) {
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
        index.append(EventWriter.indexRow(indexRows.get(i)), timestamp);
      }
    }
    indexRows.clear();
  }
}
