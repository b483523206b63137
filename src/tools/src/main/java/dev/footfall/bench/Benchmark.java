package dev.footfall.bench;

import dev.footfall.config.Settings;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.flink.runtime.checkpoint.AbstractCheckpointStats;

/**
 * Runs the benchmark. It publishes the workloads, warms up, and then runs the variants in turn for
 * each round.
 */
public final class Benchmark {
  private static final int WARM_UP_EVENTS = 10_000;

  private static final int HOT_VALUES = 1_000_000;

  private final Scale scale;
  private final Servers servers;
  private final BenchCluster flink;
  private final FootfallVariants footfall;
  private final StockSql stock;
  private final BenchReport report;
  private final Consumer<String> progress;
  private final List<AbstractCheckpointStats> checkpoints = new ArrayList<>();

  /** The parts of the benchmark, each of which can be run separately. */
  public enum Part {
    ENGINE,
    SCORING,
    READS,
    BACKFILL
  }

  private record Feeds(Feed full, Feed stored, Feed stock, Feed heap, Feed hot) {}

  private Benchmark(Scale scale, Servers servers, BenchCluster flink, Consumer<String> progress) {
    this.scale = scale;
    this.servers = servers;
    this.flink = flink;
    this.progress = progress;
    footfall = new FootfallVariants(flink, servers);
    stock = new StockSql(flink, servers);
    report = new BenchReport(progress);
  }

  /**
   * Runs the given parts against the Kafka and HBase that the settings name. Afterwards it removes
   * the topics and tables that it created.
   */
  public static BenchReport run(
      Settings settings, Scale scale, Set<Part> parts, Path models, Consumer<String> progress)
      throws Exception {
    try (Servers servers = new Servers(settings);
        BenchCluster flink = new BenchCluster(settings)) {
      Benchmark benchmark = new Benchmark(scale, servers, flink, progress);
      for (Part part : new TreeSet<>(parts)) {
        switch (part) {
          case ENGINE -> benchmark.engine();
          case SCORING -> benchmark.scoring(models);
          case BACKFILL -> benchmark.backfill();
          case READS -> new ReadBenchmark(flink, servers, scale, benchmark.report).run();
        }
      }
      if (benchmark.footfall.valuesChecked() > 0) {
        benchmark.report.figure("values_checked", (double) benchmark.footfall.valuesChecked());
      }
      return benchmark.report;
    }
  }

  private void scoring(Path models) throws Exception {
    progress.accept("With and without the two example models:");
    Feed few = prefix(scale.stockEvents());
    Feed plain = prefix(scale.storedEvents());
    Feed scored = plain.scored(models);
    footfall.endToEnd(few.scored(models), false);
    for (int round = 1; round <= scale.rounds(); round++) {
      add("unscored", plain, footfall.endToEnd(plain, false));
      add("scored", scored, footfall.endToEnd(scored, false));
    }
  }

  private void backfill() throws Exception {
    progress.accept("Events and their index, by puts and by backfill, after a warm-up of each:");
    BenchReport discarded = new BenchReport(unused -> {});
    new BackfillBenchmark(flink, servers, scale.backfilled() / 10, discarded).run(1);
    new BackfillBenchmark(flink, servers, scale.backfilled(), report).run(scale.rounds());
  }

  private void engine() throws Exception {
    progress.accept("Publishing the workloads.");
    Feeds feeds =
        new Feeds(
            servers.feed(Workload.standard(scale.months())),
            prefix(scale.storedEvents()),
            prefix(scale.stockEvents()),
            prefix(scale.heapEvents()),
            servers.feed(Workload.withHotKey(HOT_VALUES)));
    progress.accept("Warming up.");
    warmUp(feeds);
    for (int round = 1; round <= scale.rounds(); round++) {
      progress.accept("Round " + round + " of " + scale.rounds() + ":");
      withoutHbase(feeds);
      withHbase(feeds);
    }
    reportCheckpoints();
    progress.accept("Many keys:");
    manyKeys();
    progress.accept("Freshness, at half the top rate, and over midnight at a quarter:");
    live(report.rates("end_to_end").median() / 2);
  }

  private Feed prefix(int events) {
    return servers.feed(Workload.standard(1).limit(events));
  }

  private void warmUp(Feeds feeds) throws Exception {
    Feed few = prefix(WARM_UP_EVENTS);
    stock.compute(feeds.stock(), BenchCluster.HEAP);
    stock.endToEnd(few);
    footfall.decode(feeds.stored());
    footfall.compute(feeds.stored());
    new BareWriter(servers, few.definitions()).write(scale.stockEvents());
    footfall.endToEnd(feeds.stock(), false);
  }

  private void withoutHbase(Feeds feeds) throws Exception {
    add("decode", feeds.full(), footfall.decode(feeds.full()));
    add("sql", feeds.stock(), stock.compute(feeds.stock(), BenchCluster.ROCKSDB));
    BenchCluster.Finished compute = footfall.compute(feeds.full());
    add("compute", feeds.full(), compute);
    checkpoints.addAll(compute.checkpoints());
    report.figure(
        "compute_rows_per_event", (double) footfall.rowsEmitted() / feeds.full().events());
    add("heap_sql", feeds.heap(), stock.compute(feeds.heap(), BenchCluster.HEAP));
    add("hot_key", feeds.hot(), footfall.compute(feeds.hot()));
  }

  private void withHbase(Feeds feeds) throws Exception {
    BareWriter writer = new BareWriter(servers, feeds.stored().definitions());
    report.rate("writer", scale.storedEvents(), writer.write(scale.storedEvents()));
    add("end_to_end", feeds.stored(), footfall.endToEnd(feeds.stored(), false));
    add("end_to_end_sql", feeds.stock(), stock.endToEnd(feeds.stock()));
    add("end_to_end_packed", feeds.stored(), footfall.endToEnd(feeds.stored(), true));
  }

  private void reportCheckpoints() {
    if (!checkpoints.isEmpty()) {
      Samples millis =
          new Samples(
              checkpoints.stream().map(each -> (double) each.getEndToEndDuration()).toList());
      Samples bytes =
          new Samples(checkpoints.stream().map(each -> (double) each.getStateSize()).toList());
      report.figure("checkpoint_median_ms", millis.median());
      report.figure("checkpoint_longest_ms", millis.percentile(1));
      report.figure("checkpoint_bytes_per_user", bytes.median() / Workload.USERS);
    }
  }

  /**
   * Measures a job with many keys, in two phases. First, one event for each key creates its state.
   * Then sessions arrive for randomly chosen keys.
   */
  private void manyKeys() throws Exception {
    int sessionEvents = Workload.EVENTS_PER_MONTH;
    // The sessions span a midnight, at which a thirtieth of the keys expire.
    Instant evening = Workload.START.minus(Duration.ofHours(6));
    Feed feed =
        servers.feed(
            Stream.concat(
                Workload.dormantUsers(scale.manyKeys(), evening, Workload.MONTH),
                Workload.sessionsOfAny(scale.manyKeys(), evening, sessionEvents)));
    FootfallVariants.Phases phases = footfall.computeInPhases(feed, feed.events() - sessionEvents);
    report.rate("new_keys", feed.events() - sessionEvents, phases.first());
    report.rate("many_keys", sessionEvents, phases.second());
    report.figure("many_keys_held", scale.manyKeys());
  }

  private void live(double rate) throws InterruptedException {
    FreshnessBenchmark live = new FreshnessBenchmark(flink, servers, rate, scale.live(), report);
    live.freshness(true);
    live.freshness(false);
    new FreshnessBenchmark(flink, servers, rate / 2, scale.live(), report).midnight();
  }

  private void add(String variant, Feed feed, BenchCluster.Finished finished) {
    report.rate(variant, feed.events(), finished.seconds());
  }
}
