package dev.footfall.cli;

import dev.footfall.admin.PipelineLock;
import dev.footfall.cluster.ClusterJob;
import dev.footfall.cluster.FlinkCluster;
import dev.footfall.config.Settings;
import dev.footfall.lifecycle.Deployment;
import dev.footfall.local.Service;
import dev.footfall.store.Store;
import java.io.PrintWriter;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "stop",
    description = {
      "Stop a pipeline's job with a savepoint, and print the savepoint's path.",
      "The next `footfall run` resumes from that savepoint."
    },
    footer = {"%nExample:", "  footfall stop --canonical"})
final class StopCommand extends Subcommand implements Callable<Integer> {
  @Mixin PipelineOption pipeline;
  @Mixin SavepointOptions savepoint;

  @Option(
      names = "--drain",
      description =
          "Before stopping, write all pending updates, including the rows whose events have already left their windows.")
  boolean drain;

  @Mixin ClusterOptions cluster;

  @Override
  public Integer call() throws Exception {
    Settings settings = cluster.connect(Service.HBASE, Service.JOBMANAGER);
    PrintWriter err = err();
    try (FlinkCluster flink = new FlinkCluster(settings);
        Store store = Store.open(settings)) {
      String name = pipeline.choose(store);
      Deployment deployment = new Deployment(flink, store, settings, name, err::println);
      try (PipelineLock unused = deployment.lock()) {
        Optional<ClusterJob> job = deployment.running();
        if (job.isPresent()) {
          out().println(deployment.stop(job.get(), savepoint.stopping(drain)));
          err.println(
              "Pipeline '" + name + "' has stopped. `footfall run` continues from its savepoint.");
        } else {
          err.println("Pipeline '" + name + "' is not running.");
          deployment.latestState().ifPresent(out()::println);
        }
      }
    }
    return 0;
  }
}
