package dev.footfall.store;

import dev.footfall.event.Event;
import dev.footfall.feature.EventTable;
import java.time.ZoneId;
import java.util.List;
import org.apache.hadoop.hbase.util.Bytes;

/** Writes events and index rows. Writing either again is harmless, so neither needs a lease. */
public final class EventWriter implements RowWriter {
  static final String INDEX_FAMILY = "cf";

  private static final List<CellName> INDEX_CELLS = List.of(new CellName(INDEX_FAMILY, "seen"));
  private static final byte[] SEEN = Bytes.toBytes(true);

  private final EventRows rows;
  private final boolean packed;
  private final ZoneId zone;
  private final BatchWriter events;
  private final BatchWriter index;

  /** The job's cap on writes is divided among so many {@code writers}. */
  public EventWriter(Store store, EventTable table, int writers, WriteObserver observer) {
    rows = new EventRows(EventSchema.of(table, store.settings()));
    packed = store.settings().get(StoreSettings.PACK_EVENTS);
    zone = table.zone();
    events =
        store.writer(
            store.names().events(), Stamps.SERVER_TIME, Backlog.Gap.LONG, writers, observer);
    index =
        store.writer(
            store.names().index(), Stamps.SERVER_TIME, Backlog.Gap.LONG, writers, observer);
  }

  /** Waits while the buffer is full. */
  public void write(Event event) throws InterruptedException {
    events.write(rows.encode(event, packed));
  }

  /** Lists the event's user under its type and local date. */
  public void index(Event event) throws InterruptedException {
    index.write(indexRow(IndexKey.of(event, zone).row()));
  }

  static RowWrite indexRow(byte[] key) {
    return new RowWrite(key, INDEX_CELLS).set(0, SEEN);
  }

  @Override
  public void flush() throws InterruptedException {
    events.flush();
    index.flush();
  }

  @Override
  public long bufferedBytes() {
    return events.bufferedBytes() + index.bufferedBytes();
  }

  @Override
  public void close() {
    events.close();
    index.close();
  }
}
