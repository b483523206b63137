package dev.footfall.cli;

import dev.footfall.FootfallException;
import dev.footfall.bench.BenchReport;
import dev.footfall.bench.Benchmark;
import dev.footfall.bench.MirrorPrograms;
import dev.footfall.bench.Part;
import dev.footfall.bench.Scale;
import dev.footfall.local.Installation;
import dev.footfall.local.LocalStack;
import dev.footfall.local.Service;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "bench",
    description =
        "Measure Footfall's speed, and compare it with a hand-written Flink job, Kafka Streams and plain Flink SQL.",
    footer = {"%nExample:", "  footfall bench --quick --json"})
final class BenchCommand extends Subcommand implements Callable<Integer> {

  @Option(
      names = "--quick",
      description = "Run a single, shorter round, which takes about 30 minutes on two cores.")
  boolean quick;

  @Option(names = "--json", description = "Print the results as one JSON object.")
  boolean json;

  @Option(
      names = "--only",
      split = ",",
      paramLabel = "PART",
      description =
          "The parts to run, separated by commas: engine, scoring, reads, requests, mirror, backfill. Default: all of them. These pieces of engine can be named too: compute, by_hand, kafka_streams, ids, slots, union, avro, sql, nested, last_rows, groups, joined, joined_sql, changes, hot_key, many_keys, state, end_to_end, sustained, sustained_by_hand, freshness, joined_freshness.")
  Set<Part> parts = Set.of();

  @Option(
      names = "--rate",
      paramLabel = "EVENTS",
      description =
          "A sustained rate from an earlier run, in events a second. The search starts from it, and --only freshness and joined_freshness run at half of it with no search.")
  @Nullable Integer rate;

  @Option(
      names = "--feast",
      paramLabel = "PYTHON",
      description =
          "The path of a Python that has Feast. The mirror's part then also times Feast's own server.")
  @Nullable Path feast;

  @Mixin ClusterOptions cluster;

  @Override
  public Integer call() throws Exception {
    if (rate != null && rate < Benchmark.LOWEST_RATE) {
      throw new FootfallException(
          "--rate must be at least " + Benchmark.LOWEST_RATE + ", not " + rate + ".");
    }
    MirrorPrograms programs =
        new MirrorPrograms(
            System.getenv().getOrDefault("PATH", ""),
            feast == null ? null : MirrorPrograms.Feast.of(feast, Installation.find().root()));
    if ((parts.contains(Part.MIRROR) || feast != null)
        && !LocalStack.findsRedis(programs.searchPath())) {
      throw new FootfallException(LocalStack.NO_REDIS);
    }
    BenchReport report =
        Benchmark.run(
            cluster.connect(Service.KAFKA, Service.HBASE),
            quick ? Scale.QUICK : Scale.FULL,
            parts.isEmpty() ? EnumSet.allOf(Part.class) : parts,
            rate,
            Installation.find().sqlFolder().resolve("models"),
            programs,
            err()::println);
    if (json) {
      out().println(report.json());
    } else {
      report.print(out());
    }
    return 0;
  }
}
