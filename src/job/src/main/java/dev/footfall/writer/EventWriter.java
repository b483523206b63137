package dev.footfall.writer;

import dev.footfall.event.Event;
import dev.footfall.event.JoinedRow;
import dev.footfall.schema.EventTable;
import dev.footfall.store.Store;
import dev.footfall.store.event.EventKey;
import dev.footfall.store.event.EventRowCodec;
import dev.footfall.store.event.IndexKey;
import dev.footfall.store.event.JoinCells;
import dev.footfall.store.event.OwnerKey;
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
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * Writes accepted events to the event table, index rows to the index table, and the versions of
 * keyed tables to theirs. Writing any of them a second time is harmless, so this writer needs no
 * lease.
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
  private final Store store;

  /**
   * Events with an estimated arrival time. Each may already be stored with a more accurate one, so
   * they wait here to be looked up in a batch.
   */
  private final List<Pending> estimatedArrivals = new ArrayList<>();

  /** The keys of the versions among those. A key's versions are written in the order they came. */
  private final Set<String> waitingKeys = new HashSet<>();

  private final boolean packed;
  private final ZoneId zone;
  private final BatchWriter events;
  private final BatchWriter index;

  /** Null unless a table is keyed. */
  private final @Nullable BatchWriter versions;

  /** Null unless a table has joins. Its writes must not be merged with those of whole events. */
  private final @Nullable BatchWriter joins;

  private final List<BatchWriter> all;
  private @Nullable VersionSweeper sweeper;

  /**
   * Starts a writer. The job's write rate limit is divided equally among {@code writers} parallel
   * writers.
   */
  public EventWriter(Store store, List<Target> tables, int writers, WriteObserver observer) {
    this.tables = tables;
    this.store = store;
    rows =
        tables.stream()
            .map(target -> new EventRowCodec(EventSchema.of(target.table(), store.settings())))
            .toList();
    packed = store.settings().get(StoreSettings.PACK_EVENTS);
    zone = tables.get(0).table().zone();
    BiFunction<TableName, WriteBuffer.Batching, BatchWriter> start =
        (name, batching) ->
            BatchWriter.start(store, name, CellTimestamps.SERVER_TIME, batching, writers, observer);
    events = start.apply(store.names().events(), WriteBuffer.Batching.LARGE);
    index = start.apply(store.names().index(), WriteBuffer.Batching.LARGE);
    boolean leavesOutValues =
        tables.stream().anyMatch(target -> target.table().format().debezium());
    versions =
        tables.stream().anyMatch(target -> target.table().keyed())
            ? start.apply(
                store.names().versions(),
                leavesOutValues ? WriteBuffer.Batching.IN_ORDER : WriteBuffer.Batching.LARGE)
            : null;
    joins =
        tables.stream().anyMatch(target -> !target.table().joins().isEmpty())
            ? start.apply(store.names().events(), WriteBuffer.Batching.LARGE)
            : null;
    all = Stream.of(events, index, versions, joins).filter(Objects::nonNull).toList();
  }

  /**
   * Starts to remove old versions of the pipeline's keyed tables in the background, if it has any.
   * The work is shared among the pipeline's parallel writers. Returns this writer.
   */
  public EventWriter sweeping(int writer, int writers) {
    if (versions != null) {
      sweeper = new VersionSweeper(store, tables.get(0).stream().pipeline(), writer, writers);
    }
    return this;
  }

  /**
   * Buffers an event, or a settled version, of the table at this index, and blocks while the buffer
   * is full.
   */
  public void write(int table, Event event) throws InterruptedException {
    if (!event.arrivalGuessed()) {
      if (event.version() != null && waitingKeys.contains(event.user())) {
        writeEstimatedArrivals();
      }
      put(table, event);
      return;
    }
    estimatedArrivals.add(new Pending(table, event));
    if (event.version() != null) {
      waitingKeys.add(event.user());
    }
    if (estimatedArrivals.size() == LOOKUP_BATCH_SIZE) {
      writeEstimatedArrivals();
    }
  }

  /**
   * Adds the results of joins to a stored event. The cells get the timestamp of the event's own, so
   * that they expire with it, and so that an erasure which has deleted it masks them too.
   */
  public void writeJoined(byte[] rowKey, long cellTimestamp, Map<String, JoinedRow> joined)
      throws InterruptedException {
    if (!joined.isEmpty()) {
      Objects.requireNonNull(joins)
          .write(JoinCells.add(new RowWrite(rowKey, List.of()), joined).at(cellTimestamp));
    }
  }

  /**
   * Buffers the index row that lists the event's user under the event's type and local date. A
   * version has none.
   */
  public void index(Event event) throws InterruptedException {
    if (event.version() == null) {
      index.write(indexRow(IndexKey.of(event, zone).row()));
    }
  }

  public static RowWrite indexRow(byte[] key) {
    return new RowWrite(key, INDEX_CELLS).set(0, SEEN);
  }

  @Override
  public Flush startFlush() throws InterruptedException {
    writeEstimatedArrivals();
    return all.stream().map(BatchWriter::startFlush).reduce(Flush::and).orElseThrow();
  }

  @Override
  public long bufferedBytes() {
    return all.stream().mapToLong(BatchWriter::bufferedBytes).sum();
  }

  @Override
  public void close() {
    all.forEach(BatchWriter::close);
    if (sweeper != null) {
      sweeper.close();
    }
  }

  private void put(int table, Event event) throws InterruptedException {
    StoredStream stream = tables.get(table).stream();
    RowWrite row = rows.get(table).encode(EventKey.row(event, stream), event, packed);
    if (event.version() == null) {
      events.write(row);
      return;
    }
    BatchWriter writer = Objects.requireNonNull(versions);
    Optional<OwnerKey> owner = OwnerKey.of(event, stream.id());
    if (owner.isPresent()) {
      writer.write(owner.get().write());
    }
    writer.write(row);
  }

  /**
   * Writes the events with estimated arrival times. An event that is already stored, because its
   * record was read before, keeps its stored arrival time.
   */
  private void writeEstimatedArrivals() throws InterruptedException {
    Map<TableName, List<Pending>> byTable =
        estimatedArrivals.stream()
            .collect(
                Collectors.groupingBy(each -> store.names().of(tables.get(each.table()).table())));
    for (Map.Entry<TableName, List<Pending>> part : byTable.entrySet()) {
      writeEstimatedArrivals(store.reader(part.getKey()), part.getValue());
    }
    estimatedArrivals.clear();
    waitingKeys.clear();
  }

  private void writeEstimatedArrivals(TableReader stored, List<Pending> pending)
      throws InterruptedException {
    List<Result> before =
        stored.get(
            pending.stream()
                .map(
                    each ->
                        new Get(EventKey.row(each.event(), tables.get(each.table()).stream()))
                            .addColumn(SourceCell.NAME.family, SourceCell.NAME.qualifier)
                            .setCacheBlocks(false))
                .toList());
    for (int i = 0; i < pending.size(); i++) {
      byte[] source = SourceCell.NAME.in(before.get(i));
      Event event = pending.get(i).event();
      put(
          pending.get(i).table(),
          source == null ? event : event.withArrival(SourceCell.decode(source).arrival(), false));
    }
  }
}
