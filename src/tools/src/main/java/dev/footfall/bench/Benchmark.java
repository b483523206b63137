package dev.footfall.bench;

import dev.footfall.config.Settings;
import dev.footfall.store.mirror.MirrorSettings;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs the parts of the benchmark, one after another. */
public final class Benchmark {
  /** The lowest live rate that is tried, in events a second. */
  public static final int LOWEST_RATE = 100;

  private final Scale scale;
  private final Servers servers;
  private final BenchCluster flink;
  private final BenchReport report;

  private Benchmark(Scale scale, Servers servers, BenchCluster flink, BenchReport report) {
    this.scale = scale;
    this.servers = servers;
    this.flink = flink;
    this.report = report;
  }

  /**
   * Runs the given parts against the Kafka and HBase that the settings name. Afterwards it removes
   * the topics and tables that it created.
   *
   * @param knownRate a sustained rate from an earlier run, or null. The searches start from it, and
   *     if Footfall's search is not among the parts, freshness is measured at half of it.
   */
  public static BenchReport run(
      Settings given,
      Scale scale,
      Set<Part> parts,
      @Nullable Integer knownRate,
      Path models,
      MirrorPrograms programs,
      Consumer<String> progress)
      throws Exception {
    BenchReport report = new BenchReport(progress);
    Settings settings = withoutMirror(given);
    try (Servers servers = new Servers(settings);
        BenchCluster flink = new BenchCluster(settings)) {
      new Benchmark(scale, servers, flink, report).run(Part.expand(parts), knownRate, models);
      if (parts.contains(Part.MIRROR)) {
        servers.dropTables();
        new MirrorBenchmark(flink, settings, programs, MirrorBenchmark.Sizes.of(scale), report)
            .run();
      }
    }
    return report;
  }

  /** The user's own mirror would change what the parts measure, and would keep their rows. */
  static Settings withoutMirror(Settings settings) {
    Map<String, String> values = new HashMap<>(settings.asMap());
    MirrorSettings.ALL.forEach(setting -> values.remove(setting.key()));
    return new Settings(values);
  }

  private void run(Set<Part> parts, @Nullable Integer knownRate, Path models) throws Exception {
    // The heap is measured first, while no other part has left anything in it.
    if (parts.contains(Part.STATE)) {
      new StateBenchmark(flink, servers, report).run(scale.stateKeys());
    }
    if (parts.contains(Part.COMPUTE)) {
      new ComputeBenchmark(flink, servers, scale, report).run(parts);
    }
    if (parts.contains(Part.END_TO_END) || parts.contains(Part.SCORING)) {
      replaysIntoHbase(parts, models);
    }
    new LiveBenchmark(flink, servers, scale.trials(), report).run(parts, knownRate);
    if (parts.contains(Part.READS)) {
      new ReadBenchmark(flink, servers, scale, report).run();
    }
    if (parts.contains(Part.REQUESTS)) {
      RequestBenchmark.run(flink, servers, scale, models, report);
    }
    if (parts.contains(Part.BACKFILL)) {
      backfill();
    }
  }

  private void replaysIntoHbase(Set<Part> parts, Path models) throws Exception {
    report.progress("Replays into HBase, after a warm-up:");
    FootfallVariants footfall = new FootfallVariants(flink, servers, report);
    boolean scoring = parts.contains(Part.SCORING);
    Feed few = servers.feed(Workload.firstEvents(scale.storedEvents() / 3));
    Feed feed = servers.feed(Workload.firstEvents(scale.storedEvents()));
    footfall.endToEnd(scoring ? few.scored(models) : few, false);
    for (int round = 1; round <= scale.rounds(); round++) {
      report.rate("end_to_end", feed.events(), footfall.endToEnd(feed, false));
      if (scoring) {
        report.rate("scored", feed.events(), footfall.endToEnd(feed.scored(models), false));
      }
      if (parts.contains(Part.END_TO_END)) {
        report.rate("end_to_end_packed", feed.events(), footfall.endToEnd(feed, true));
      }
    }
  }

  private void backfill() throws Exception {
    report.progress("Events and their index, by puts and by backfill, after a warm-up of each:");
    BenchReport discarded = new BenchReport(unused -> {});
    new BackfillBenchmark(flink, servers, scale.backfilled() / 10, discarded).run(1);
    new BackfillBenchmark(flink, servers, scale.backfilled(), report).run(scale.rounds());
  }
}
