package dev.footfall.cli;

import dev.footfall.FootfallException;
import dev.footfall.cluster.EmbeddedFlink;
import dev.footfall.cluster.Failures;
import dev.footfall.cluster.FlinkCluster;
import dev.footfall.cluster.JobConfiguration;
import dev.footfall.config.Settings;
import dev.footfall.local.Installation;
import dev.footfall.local.Service;
import java.io.PrintWriter;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * Runs a batch job on the Flink cluster that the user's settings name, or in this process if they
 * name none.
 */
final class BatchCluster {
  private static final int MAX_LOCAL_TASKS = 4;

  /** Builds and runs a job. */
  interface Job<T> {
    T run(StreamExecutionEnvironment environment) throws Exception;
  }

  private BatchCluster() {}

  static <T> T run(ClusterOptions cluster, PrintWriter err, Job<T> job) throws Exception {
    Settings given = cluster.settings();
    try {
      if (!given.asMap().containsKey(Service.JOBMANAGER.addressKey())) {
        return job.run(
            JobConfiguration.batch(
                EmbeddedFlink.create(
                    given, Math.min(MAX_LOCAL_TASKS, Runtime.getRuntime().availableProcessors()))));
      }
      try (FlinkCluster flink = new FlinkCluster(given)) {
        err.println("Running as a batch job at " + flink.url());
        return job.run(
            JobConfiguration.batch(
                flink.environment(Installation.find().jobJar(), new Configuration())));
      }
    } catch (FootfallException explained) {
      throw explained;
    } catch (Exception failure) {
      throw new FootfallException("The batch job failed: " + Failures.cause(failure), failure);
    }
  }
}
