package dev.footfall.batch.load;

import dev.footfall.FootfallException;
import dev.footfall.batch.TableScan;
import dev.footfall.history.EventHistory;
import dev.footfall.history.PastEvent;
import dev.footfall.schema.EventTable;
import dev.footfall.store.Store;
import dev.footfall.store.hbase.KeyRange;
import dev.footfall.store.meta.History;
import dev.footfall.store.meta.StoredPipeline;
import dev.footfall.store.meta.StoredStream;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.CloseableIterator;
import org.apache.flink.util.CollectionUtil;
import org.apache.flink.util.Collector;

/**
 * Refuses a backfill when there is no way to tell whether its events have already been counted. The
 * checks run after the HFiles are written, and before they are loaded.
 */
record LoadOverlap(Store store, EventTable table, History earlier, String source) {

  /**
   * Throws if the new events overlap events that have expired from the event table. Expired events
   * cannot be compared with the new ones, but a job's state still counts them.
   */
  void requireComparable(LoadCounts.Totals totals) {
    long horizon = System.currentTimeMillis() - store.eventTtl().toMillis();
    for (StoredStream stream : earlier.loads()) {
      StoredStream.Load load = Objects.requireNonNull(stream.load());
      if (load.at() < horizon
          && load.source().equals(source)
          && totals.addsBetween(load.first(), load.last())) {
        throw new FootfallException(
            "An earlier backfill of the same days has outlived the events' TTL, so these events cannot be compared with it and might count twice. Nothing was loaded. If they are other events, give them another --source NAME.");
      }
    }
    long firstWrite =
        store.catalog().pipelines().stream()
            .filter(pipeline -> pipeline.manifest().topics().contains(table.topic()))
            .mapToLong(StoredPipeline::since)
            .min()
            .orElse(Long.MAX_VALUE);
    if (firstWrite < horizon && totals.addsBetween(firstWrite, horizon)) {
      throw new FootfallException(
          "The job has counted events from %s on, and some have outlived the TTL, so these cannot be compared with them and might count twice. Nothing was loaded. Give a --cut-over no later than that."
              .formatted(Instant.ofEpochMilli(firstWrite)));
    }
  }

  /**
   * Throws if the files may come from a second source that the user has not named.
   *
   * <p>If two exports of the same days come from one source, one normally contains all the events
   * of the other. If each has events that the other lacks, then identical events without an id may
   * really be different events from two sources, and dropping them would lose data.
   */
  void requireOneSource(LoadCounts.Totals totals, StreamExecutionEnvironment environment)
      throws Exception {
    List<StoredStream.Load> loads =
        earlier.loads().stream()
            .map(StoredStream::load)
            .filter(Objects::nonNull)
            .filter(load -> load.source().equals(source))
            .toList();
    long first =
        Math.max(
            Math.min(totals.firstStored(), totals.added().first()),
            loads.stream().mapToLong(StoredStream.Load::first).min().orElse(0));
    long last =
        Math.min(
            Math.max(totals.lastStored(), totals.added().last()),
            loads.stream().mapToLong(StoredStream.Load::last).max().orElse(0));
    if (totals.byContent() == 0 || !totals.addsBetween(first, last)) {
      return;
    }
    if (countStored(first, last, environment) > totals.alreadyStored()) {
      throw new FootfallException(
          "%,d of these events have no id and are identical to some that were loaded before, but each load also has events of those days that the other lacks. Nothing was loaded. If the files are from another source, such as a second shop, name it with --source NAME, and all count. If they overlap the earlier ones, add --source %s."
              .formatted(totals.byContent(), source));
    }
  }

  /**
   * Counts the events from {@code first} to {@code last} that earlier backfills of this source
   * stored.
   */
  private long countStored(long first, long last, StreamExecutionEnvironment environment)
      throws Exception {
    DataStream<Long> counts =
        TableScan.of(
            environment,
            store.settings(),
            "Count stored events",
            Types.LONG,
            new Count(table, earlier, source, first, last));
    try (CloseableIterator<Long> perRange =
        counts.executeAndCollect("footfall backfill: compare")) {
      return CollectionUtil.iteratorToList(perRange).stream().reduce(0L, Long::sum);
    }
  }

  private record Count(EventTable table, History earlier, String source, long first, long last)
      implements TableScan.RangeReader<Long> {
    @Override
    public void read(Store store, KeyRange range, RuntimeContext task, Collector<Long> out) {
      try (Stream<PastEvent> events =
          new EventHistory(store, earlier, table, task.getUserCodeClassLoader()).scan(range)) {
        out.collect(
            events
                .filter(event -> first <= event.time() && event.time() <= last)
                .filter(
                    event -> source.equals(Objects.requireNonNull(event.stream().load()).source()))
                .count());
      }
    }
  }
}
