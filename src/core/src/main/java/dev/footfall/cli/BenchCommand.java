package dev.footfall.cli;

import dev.footfall.bench.BenchReport;
import dev.footfall.bench.Benchmark;
import dev.footfall.bench.Scale;
import dev.footfall.local.Service;
import java.io.PrintWriter;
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

  @Option(names = "--quick", description = "One shorter round, within ten minutes on two cores.")
  boolean quick;

  @Option(names = "--json", description = "Print one JSON object.")
  boolean json;

  @Mixin ClusterOptions cluster;

  @Override
  public Integer call() throws Exception {
    BenchReport report =
        Benchmark.run(
            cluster.connect(Service.KAFKA, Service.HBASE),
            quick ? Scale.QUICK : Scale.FULL,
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
