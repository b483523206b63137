package dev.footfall.bench;

import dev.footfall.config.Settings;
import dev.footfall.event.EventRow;
import dev.footfall.feature.Definitions;
import dev.footfall.format.EventDecoder;
import dev.footfall.store.hbase.StoreSettings;
import dev.footfall.time.Durations;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.AsyncTable;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.hadoop.hbase.util.MD5Hash;

/**
 * Measures how fast HBase accepts writes without Flink, as a baseline for the job. Plain loops put
 * event and index rows of the same shape and size as the job's, with as many threads and in-flight
 * batches as the job has. The events are decoded and their row keys are built before the timing
 * starts.
 */
record BareWriter(Servers servers, Definitions definitions) {
  private static final int BATCH = 1_000;
  private static final int MAX_IN_FLIGHT = 6;
  private static final int THREADS = BenchCluster.PARALLELISM;
  private static final byte[] EVENT = Bytes.toBytes("cf_event");
  private static final byte[] META = Bytes.toBytes("cf_meta");
  private static final byte[] INDEX = Bytes.toBytes("cf");
  private static final byte[] SOURCE = Bytes.toBytes("source");
  private static final byte[] SEEN = Bytes.toBytes("seen");
  private static final byte[][] FIELDS =
      Bytes.toByteArrays(new String[] {"event_type", "product_id", "category_id", "price"});
  private static final int SOURCE_BYTES = 30;

  /**
   * Writes the first {@code events} events of the standard workload, and returns the seconds that
   * it took.
   */
  double write(int events) {
    List<byte[][]> rows = rows(events);
    Settings settings = servers.freshTables(definitions);
    ExecutorService threads = Executors.newFixedThreadPool(THREADS);
    long start = System.nanoTime();
    try {
      IntStream.range(0, THREADS)
          .mapToObj(i -> rows.subList(i * events / THREADS, (i + 1) * events / THREADS))
          .map(part -> CompletableFuture.runAsync(() -> write(part, settings), threads))
          .toList()
          .forEach(CompletableFuture::join);
    } finally {
      threads.shutdown();
    }
    double seconds = (System.nanoTime() - start) / 1e9;
    servers.dropTables();
    return seconds;
  }

  private void write(List<byte[][]> rows, Settings settings) {
    Queue<CompletableFuture<Void>> inFlight = new ArrayDeque<>();
    AsyncTable<?> eventTable = table(settings, settings.get(StoreSettings.EVENT_TABLE));
    AsyncTable<?> indexTable = table(settings, settings.get(StoreSettings.INDEX_TABLE));
    List<Put> eventPuts = new ArrayList<>();
    List<Put> indexPuts = new ArrayList<>();
    for (byte[][] row : rows) {
      Put put = new Put(row[0]).addColumn(META, SOURCE, new byte[SOURCE_BYTES]);
      for (int i = 0; i < FIELDS.length; i++) {
        put.addColumn(EVENT, FIELDS[i], row[2 + i]);
      }
      eventPuts.add(put);
      if (row[1].length > 0) {
        indexPuts.add(new Put(row[1]).addColumn(INDEX, SEEN, Bytes.toBytes(true)));
      }
      send(eventTable, eventPuts, BATCH, inFlight);
      send(indexTable, indexPuts, BATCH, inFlight);
    }
    send(eventTable, eventPuts, 1, inFlight);
    send(indexTable, indexPuts, 1, inFlight);
    inFlight.forEach(CompletableFuture::join);
  }

  private static void send(
      AsyncTable<?> table, List<Put> puts, int minBatch, Queue<CompletableFuture<Void>> inFlight) {
    if (puts.size() >= minBatch) {
      if (inFlight.size() == MAX_IN_FLIGHT) {
        inFlight.remove().join();
      }
      inFlight.add(table.putAll(List.copyOf(puts)));
      puts.clear();
    }
  }

  /**
   * Returns an array for each event. It holds the row key, then the key of the index row (empty if
   * an earlier event has the same one), then the fields.
   */
  private List<byte[][]> rows(int events) {
    EventDecoder decoder =
        new EventDecoder(definitions.events(), Settings.DEFAULTS, getClass().getClassLoader());
    Set<String> indexed = new HashSet<>();
    List<byte[][]> rows = new ArrayList<>();
    Workload.standard(1)
        .limit(events)
        .map(record -> (EventRow) decoder.decode(record, Long.MAX_VALUE / 2))
        .forEach(event -> rows.add(row(event, rows.size(), indexed)));
    return rows;
  }

  private static byte[][] row(EventRow event, long offset, Set<String> indexed) {
    String salt = MD5Hash.getMD5AsHex(Bytes.toBytes(event.user())).substring(0, 4);
    long day = 20_000_000 + event.time() / Durations.DAY;
    String index = salt.charAt(0) + event.type() + "\0\1" + day + event.user();
    return new byte[][] {
      Bytes.add(
          Bytes.toBytes(salt + event.user() + "\0\1"),
          Bytes.toBytes(Long.MAX_VALUE - event.time()),
          Bytes.add(new byte[1 + Integer.BYTES], Bytes.toBytes(offset))),
      indexed.add(index) ? Bytes.toBytes(index) : new byte[0],
      Bytes.toBytes(event.type()),
      Bytes.toBytes(String.valueOf(event.cells()[3])),
      Bytes.toBytes(String.valueOf(event.cells()[4])),
      Bytes.toBytes((double) Objects.requireNonNull(event.cells()[5]))
    };
  }

  private AsyncTable<?> table(Settings settings, String name) {
    return servers.hbase().getTable(TableName.valueOf(settings.get(StoreSettings.NAMESPACE), name));
  }
}
