package dev.footfall.writer;

import dev.footfall.event.Event;
import dev.footfall.schema.EventTable;
import dev.footfall.store.Store;
import dev.footfall.store.event.EventKey;
import dev.footfall.store.event.EventRowCodec;
import dev.footfall.store.event.IndexKey;
import dev.footfall.store.event.SourceCell;
import dev.footfall.store.hbase.CellName;
import dev.footfall.store.hbase.RowWrite;
import dev.footfall.store.hbase.StoreSettings;
import dev.footfall.store.hbase.TableReader;
import dev.footfall.store.meta.EventSchema;
import dev.footfall.store.meta.StoredStream;
import java.io.Serializable;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.util.Bytes;

/**
 * Writes accepted events to the event table, and index rows to the index table. Writing either a
 * second time is harmless, so this writer needs no lease.
 */
public final class EventWriter implements AsyncRowWriter {
  public static final String INDEX_FAMILY = "cf";

  private static final List<CellName> INDEX_CELLS = List.of(new CellName(INDEX_FAMILY, "seen"));
  private static final byte[] SEEN = Bytes.toBytes(true);

  private static final int LOOKUP_BATCH_SIZE = 1_000;

  /** An event table, and the stream to which its events are written. */
  public record Target(EventTable table, StoredStream stream) implements Serializable {}

  private record Pending(int table, Event event) {}

  private final List<Target> tables;
  private final List<EventRowCodec> rows;
  private final TableReader stored;

  /**
   * Events with an estimated arrival time. Each may already be stored with a more accurate one, so
   * they wait here to be looked up in a batch.
   */
  private final List<Pending> estimatedArrivals = new ArrayList<>();

  private final boolean packed;
  private final ZoneId zone;
  private final BatchWriter events;
  private final BatchWriter index;

  /**
   * Starts a writer. The job's write rate limit is divided equally among {@code writers} parallel
   * writers.
   */
  public EventWriter(Store store, List<Target> tables, int writers, WriteObserver observer) {
    this.tables = tables;
    stored = store.reader(store.names().events());
    rows =
        tables.stream()
            .map(target -> new EventRowCodec(EventSchema.of(target.table(), store.settings())))
            .toList();
    packed = store.settings().get(StoreSettings.PACK_EVENTS);
    zone = tables.get(0).table().zone();
    events =
        BatchWriter.start(
            store,
            store.names().events(),
            CellTimestamps.SERVER_TIME,
            WriteBuffer.BatchInterval.LONG,
            writers,
            observer);
    index =
        BatchWriter.start(
            store,
            store.names().index(),
            CellTimestamps.SERVER_TIME,
            WriteBuffer.BatchInterval.LONG,
            writers,
            observer);
  }

  /** Buffers an event of the table at this index, and blocks while the buffer is full. */
  public void write(int table, Event event) throws InterruptedException {
    if (!event.arrivalGuessed()) {
      put(table, event);
      return;
    }
    estimatedArrivals.add(new Pending(table, event));
    if (estimatedArrivals.size() == LOOKUP_BATCH_SIZE) {
      writeEstimatedArrivals();
    }
  }

  /** Buffers the index row that lists the event's user under the event's type and local date. */
  public void index(Event event) throws InterruptedException {
    index.write(indexRow(IndexKey.of(event, zone).row()));
  }

  public static RowWrite indexRow(byte[] key) {
    return new RowWrite(key, INDEX_CELLS).set(0, SEEN);
  }

  @Override
  public Flush startFlush() throws InterruptedException {
    writeEstimatedArrivals();
    return events.startFlush().and(index.startFlush());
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

  private void put(int table, Event event) throws InterruptedException {
    events.write(
        rows.get(table).encode(EventKey.row(event, tables.get(table).stream()), event, packed));
  }

  /**
   * Writes the events with estimated arrival times. An event that is already stored, because its
   * record was read before, keeps its stored arrival time.
   */
  private void writeEstimatedArrivals() throws InterruptedException {
    if (estimatedArrivals.isEmpty()) {
      return;
    }
    List<Result> before =
        stored.get(
            estimatedArrivals.stream()
                .map(
                    each ->
                        new Get(EventKey.row(each.event(), tables.get(each.table()).stream()))
                            .addColumn(SourceCell.NAME.family, SourceCell.NAME.qualifier)
                            .setCacheBlocks(false))
                .toList());
    for (int i = 0; i < estimatedArrivals.size(); i++) {
      byte[] source = SourceCell.NAME.in(before.get(i));
      Event event = estimatedArrivals.get(i).event();
      put(
          estimatedArrivals.get(i).table(),
          source == null ? event : event.withArrival(SourceCell.decode(source).arrival(), false));
    }
    estimatedArrivals.clear();
  }
}
