package dev.footfall.bench;

import dev.footfall.admin.TableHealth;
import dev.footfall.batch.load.Backfill;
import dev.footfall.cluster.EmbeddedFlink;
import dev.footfall.cluster.JobConfiguration;
import dev.footfall.config.Settings;
import dev.footfall.event.RawRecord;
import dev.footfall.feature.Definitions;
import dev.footfall.file.Location;
import dev.footfall.job.FootfallJob;
import dev.footfall.store.Store;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * Compares two ways of writing the same events and index rows to HBase: the streaming job's puts,
 * and a backfill.
 */
record BackfillBenchmark(BenchCluster flink, Servers servers, int events, BenchReport report) {
  private static final int FILES = 4;
  private static final Instant CUT_OVER = Workload.START.plus(Duration.ofDays(365));

  void run(int rounds) throws Exception {
    Feed feed = servers.feed(records());
    Path folder = Files.createTempDirectory("footfall-bench");
    try {
      write(folder);
      for (int round = 1; round <= rounds; round++) {
        report.rate("put_path", events, stream(feed));
        report.rate("backfill", events, backfill(feed, folder));
      }
    } finally {
      FileUtils.deleteDirectory(folder.toFile());
    }
  }

  /**
   * Removes the views. A backfill writes no profiles, so the streaming job must not write any
   * either.
   */
  private static Definitions withoutViews(Definitions all) {
    return Definitions.of(
        all.source(), all.pipeline(), all.tables(), List.of(), Map.of(), List.of(), Map.of());
  }

  private double stream(Feed feed) throws Exception {
    Definitions eventsOnly = withoutViews(feed.definitions());
    StreamExecutionEnvironment environment =
        flink.environment(BenchCluster.ROCKSDB, FootfallVariants.BOUNDED);
    Settings settings = servers.freshTables(eventsOnly);
    FootfallJob.build(environment, eventsOnly, settings, FootfallVariants.BOUNDED);
    double seconds = flink.run(environment);
    try (Store store = Store.open(settings)) {
      feed.expected().checkStored(store.events());
    }
    return seconds;
  }

  private double backfill(Feed feed, Path folder) throws Exception {
    Definitions all = feed.definitions();
    Settings settings = servers.freshTables(withoutViews(all));
    try (Store store = Store.open(settings)) {

      long began = System.nanoTime();
      new Backfill(store, all, all.onlyTable(), CUT_OVER.toEpochMilli(), null)
          .run(
              JobConfiguration.batch(EmbeddedFlink.create(settings, BenchCluster.PARALLELISM)),
              Location.of(folder),
              unused -> {});
      double seconds = (System.nanoTime() - began) / 1e9;
      feed.expected().checkStored(store.events());
      new TableHealth(store)
          .tables().stream()
              .filter(table -> table.name().contains(":user_event_"))
              .forEach(
                  table ->
                      report.figure(
                          table.name().replaceFirst(".*:", "") + "_bytes_per_event",
                          table.regions().stream().mapToLong(TableHealth.Region::megabytes).sum()
                              * (double) (1 << 20)
                              / events));
      return seconds;
    }
  }

  private Stream<RawRecord> records() {
    return Workload.firstEvents(events);
  }

  private void write(Path folder) throws IOException {
    Iterator<RawRecord> records = records().iterator();
    for (int file = 0; file < FILES; file++) {
      try (OutputStream out =
          new BufferedOutputStream(Files.newOutputStream(folder.resolve(file + ".jsonl")))) {
        for (int line = 0; line <= events / FILES && records.hasNext(); line++) {
          out.write(Objects.requireNonNull(records.next().value()));
          out.write('\n');
        }
      }
    }
  }
}
