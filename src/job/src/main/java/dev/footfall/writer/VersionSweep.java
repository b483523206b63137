package dev.footfall.writer;

import dev.footfall.store.Store;
import dev.footfall.store.event.KeyedHistory;
import dev.footfall.store.event.OwnerKey;
import dev.footfall.store.event.StoredEvent;
import dev.footfall.store.hbase.KeyRange;
import dev.footfall.store.hbase.StoreSettings;
import dev.footfall.store.meta.History;
import dev.footfall.store.meta.StoredStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.stream.Stream;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Delete;

/** Removes rows from the table of versions. An instance is for one thread. */
public final class VersionSweep {
  private static final int BATCH_ROWS = 1_000;

  /** A backfill that has not finished after this long is taken to have failed. */
  private static final Duration LONGEST_LOAD = Duration.ofDays(7);

  private final Store store;
  private final List<Delete> superseded = new ArrayList<>();
  private final List<Delete> deletions = new ArrayList<>();
  private final List<Delete> owners = new ArrayList<>();
  private final Map<Integer, Long> removedUntil = new HashMap<>();

  public VersionSweep(Store store) {
    this.store = store;
  }

  /**
   * Removes what has outlived the retention among the versions that a pipeline counts.
   *
   * @param range must not divide a key
   * @param now the wall-clock time
   */
  public void run(String pipeline, KeyRange range, long now) {
    long retention = StoreSettings.versionRetention(store.settings()).toMillis();
    long horizon = now - retention;
    List<StoredStream> streams = store.catalog().histories().streams();
    // A backfill supersedes nothing for a job that has yet to adopt it, so both forms count.
    List<KeyedHistory> all =
        store.catalog().histories().recorded().stream()
            .filter(History::keyed)
            .map(history -> KeyedHistory.asRead(history, store.catalog()))
            .flatMap(history -> Stream.of(history, history.withLoads(streams)))
            .distinct()
            .toList();
    Set<Integer> swept = new HashSet<>();
    all.stream()
        .map(KeyedHistory::history)
        .filter(history -> history.pipeline().equals(pipeline) && beganBefore(history, horizon))
        .forEach(history -> history.streams().forEach(stream -> swept.add(stream.id())));
    if (swept.isEmpty()) {
      return;
    }
    streams.stream()
        .filter(stream -> isAbandoned(stream, now))
        .forEach(stream -> swept.add(stream.id()));
    // An index row is written again with each version, so one that a new version needs is newer.
    Deleting removals = new Deleting(horizon + retention / 2);
    try (Stream<StoredEvent> rows = store.versions().scan(range)) {
      new VersionRetention(all, swept, horizon, removals).pass(rows.peek(row -> requireRunning()));
    }
    flush();
  }

  /** Removes all the rows of a backfill that has failed, which would otherwise never expire. */
  public void removeStream(int stream) {
    Deleting removals = new Deleting(HConstants.LATEST_TIMESTAMP);
    try (Stream<StoredEvent> rows = store.versions().scan(KeyRange.ALL)) {
      new VersionRetention(List.of(), Set.of(stream), Long.MAX_VALUE, removals).pass(rows);
    }
    flush();
  }

  private static void requireRunning() {
    if (Thread.currentThread().isInterrupted()) {
      throw new CancellationException("The sweep was stopped");
    }
  }

  private static boolean beganBefore(History history, long horizon) {
    return history.segments().stream().anyMatch(segment -> segment.since() < horizon)
        || history.loads().stream()
            .anyMatch(stream -> Objects.requireNonNull(stream.load()).at() < horizon);
  }

  private static boolean isAbandoned(StoredStream stream, long now) {
    StoredStream.Load load = stream.load();
    return load != null && !load.finished() && load.at() < now - LONGEST_LOAD.toMillis();
  }

  private void flush() {
    removedUntil.forEach(store.catalog().sweeps()::recordRemoval);
    removedUntil.clear();
    TableName name = store.names().versions();
    for (List<Delete> batch : List.of(superseded, deletions, owners)) {
      if (!batch.isEmpty()) {
        store
            .calls()
            .await(store.connection().getTable(name).deleteAll(batch), "delete from " + name);
        batch.clear();
      }
    }
  }

  /** Each marker has the timestamp of the row that was read, so it hides no later write. */
  private final class Deleting implements VersionRetention.Removals {
    private final long ownersUpTo;

    Deleting(long ownersUpTo) {
      this.ownersUpTo = ownersUpTo;
    }

    @Override
    public void superseded(StoredEvent version, long until) {
      if (until > version.event().time()) {
        removedUntil.merge(version.stream(), until, Math::max);
      }
      add(superseded, new Delete(version.key(), version.cellTimestamp()));
    }

    @Override
    public void deletion(StoredEvent version) {
      add(deletions, new Delete(version.key(), version.cellTimestamp()));
    }

    @Override
    public void owner(OwnerKey index) {
      add(owners, new Delete(index.row(), ownersUpTo));
    }

    private void add(List<Delete> batch, Delete delete) {
      batch.add(delete);
      if (batch.size() >= BATCH_ROWS) {
        flush();
      }
    }
  }
}
