package dev.footfall.cli;

import dev.footfall.bench.BenchReport;
import dev.footfall.bench.Benchmark;
import dev.footfall.bench.Scale;
import dev.footfall.local.Installation;
import dev.footfall.local.Service;
import java.io.PrintWriter;
import java.util.EnumSet;
import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
    name = "bench",
    description = "Compare Footfall's speed with stock Flink SQL and with what HBase can take.",
    footer = {"%nExample:", "  footfall bench --quick --json"})
final class BenchCommand implements Callable<Integer> {
  @Spec CommandSpec spec;

  @Option(
      names = "--quick",
      description = "One shorter round. With --only engine, within ten minutes on two cores.")
  boolean quick;

  @Option(names = "--json", description = "Print one JSON object.")
  boolean json;

  @Option(
      names = "--only",
      split = ",",
      paramLabel = "PART",
      description = "Some of: engine, scoring, reads, backfill. Default: all.")
  Set<Benchmark.Part> parts = Set.of();

  @Mixin ClusterOptions cluster;

  @Override
  public Integer call() throws Exception {
    BenchReport report =
        Benchmark.run(
            cluster.connect(Service.KAFKA, Service.HBASE),
            quick ? Scale.QUICK : Scale.FULL,
            parts.isEmpty() ? EnumSet.allOf(Benchmark.Part.class) : parts,
            Installation.find().sqlFolder().resolve("models"),
            spec.commandLine().getErr()::println);
    PrintWriter out = spec.commandLine().getOut();
    if (json) {
      out.println(report.json());
    } else {
      report.print(out);
    }
    return 0;
  }
}
