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

/** The order in which the sides run. */
public final class Benchmark {
  private static final int WARM_UP_EVENTS = 10_000;

  private static final int HOT_VALUES = 1_000_000;

  private final Scale scale;
  private final Servers servers;
  private final BenchCluster flink;
  private final OurSides ours;
  private final StockSql stock;
  private final BenchReport report;
  private final Consumer<String> progress;
  private final List<AbstractCheckpointStats> checkpoints = new ArrayList<>();

  /** The parts of the benchmark, which can be run alone. */
  public enum Part {
    ENGINE,
    SCORING,
    READS,
    BACKFILL
  }

  private record Feeds(Feed whole, Feed stored, Feed stock, Feed heap, Feed hot) {}

  private Benchmark(Scale scale, Servers servers, BenchCluster flink, Consumer<String> progress) {
    this.scale = scale;
    this.servers = servers;
    this.flink = flink;
    this.progress = progress;
    ours = new OurSides(flink, servers);
    stock = new StockSql(flink, servers);
    report = new BenchReport(progress);
  }

  /** Runs against the Kafka and HBase of the settings, and leaves nothing in either. */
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
          case READS -> new ReadSides(flink, servers, scale, benchmark.report).run();
        }
      }
      if (benchmark.ours.valuesChecked() > 0) {
        benchmark.report.figure("values_checked", (double) benchmark.ours.valuesChecked());
      }
      return benchmark.report;
    }
  }

  private void scoring(Path models) throws Exception {
    progress.accept("With and without the two example models:");
    Feed few = prefix(scale.stockEvents());
    Feed plain = prefix(scale.storedEvents());
    Feed scored = plain.scored(models);
    ours.endToEnd(few.scored(models), false);
    for (int round = 1; round <= scale.rounds(); round++) {
      add("unscored", plain, ours.endToEnd(plain, false));
      add("scored", scored, ours.endToEnd(scored, false));
    }
  }

  private void backfill() throws Exception {
    progress.accept("Events and their index, by puts and by backfill, after a warm-up of each:");
    BenchReport discarded = new BenchReport(unused -> {});
    new BackfillSides(flink, servers, scale.backfilled() / 10, discarded).run(1);
    new BackfillSides(flink, servers, scale.backfilled(), report).run(scale.rounds());
  }

  private void engine() throws Exception {
    progress.accept("Publishing the workloads.");
    Feeds feeds =
        new Feeds(
            servers.feed(Workload.usual(scale.months())),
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
    return servers.feed(Workload.usual(1).limit(events));
  }

  private void warmUp(Feeds feeds) throws Exception {
    Feed few = prefix(WARM_UP_EVENTS);
    stock.compute(feeds.stock(), BenchCluster.HEAP);
    stock.endToEnd(few);
    ours.decode(feeds.stored());
    ours.compute(feeds.stored());
    new BareWriter(servers, few.definitions()).write(scale.stockEvents());
    ours.endToEnd(feeds.stock(), false);
  }

  private void withoutHbase(Feeds feeds) throws Exception {
    add("decode", feeds.whole(), ours.decode(feeds.whole()));
    add("sql", feeds.stock(), stock.compute(feeds.stock(), BenchCluster.ROCKSDB));
    BenchCluster.Finished compute = ours.compute(feeds.whole());
    add("compute", feeds.whole(), compute);
    checkpoints.addAll(compute.checkpoints());
    report.figure("compute_rows_per_event", (double) ours.rowsEmitted() / feeds.whole().events());
    add("heap_sql", feeds.heap(), stock.compute(feeds.heap(), BenchCluster.HEAP));
    add("hot_key", feeds.hot(), ours.compute(feeds.hot()));
  }

  private void withHbase(Feeds feeds) throws Exception {
    BareWriter writer = new BareWriter(servers, feeds.stored().definitions());
    report.rate("writer", scale.storedEvents(), writer.write(scale.storedEvents()));
    add("end_to_end", feeds.stored(), ours.endToEnd(feeds.stored(), false));
    add("end_to_end_sql", feeds.stock(), stock.endToEnd(feeds.stock()));
    add("end_to_end_packed", feeds.stored(), ours.endToEnd(feeds.stored(), true));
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

  /** First every key gets state from one event; then sessions fall on any of them. */
  private void manyKeys() throws Exception {
    int sessionEvents = Workload.EVENTS_A_MONTH;
    // The sessions span a midnight, at which a thirtieth of the keys expire.
    Instant evening = Workload.START.minus(Duration.ofHours(6));
    Feed feed =
        servers.feed(
            Stream.concat(
                Workload.dormantUsers(scale.manyKeys(), evening, Workload.MONTH),
                Workload.sessionsOfAny(scale.manyKeys(), evening, sessionEvents)));
    OurSides.Phases phases = ours.computeInPhases(feed, feed.events() - sessionEvents);
    report.rate("new_keys", feed.events() - sessionEvents, phases.first());
    report.rate("many_keys", sessionEvents, phases.second());
    report.figure("many_keys_held", scale.manyKeys());
  }

  private void live(double rate) throws InterruptedException {
    LiveSides live = new LiveSides(flink, servers, rate, scale.live(), report);
    live.freshness(true);
    live.freshness(false);
    new LiveSides(flink, servers, rate / 2, scale.live(), report).midnight();
  }

  private void add(String side, Feed feed, BenchCluster.Finished finished) {
    report.rate(side, feed.events(), finished.seconds());
  }
}
