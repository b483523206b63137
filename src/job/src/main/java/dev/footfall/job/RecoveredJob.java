package dev.footfall.job;

import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobgraph.SavepointRestoreSettings;
import org.apache.flink.runtime.jobmanager.HighAvailabilityMode;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.jspecify.annotations.Nullable;

/**
 * Finds out whether an application cluster has recovered its job after a JobManager failover.
 *
 * <p>Each new leader runs the job's main method again, and ends the job if that method fails. It
 * discards the graph that the method submits, without converting it to a job graph. Flink has no
 * call that tells the method so. We therefore submit a graph that refuses to be converted.
 */
final class RecoveredJob {
  private static final class NotRecovered extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  private static final class Probe extends StreamGraph {
    Probe(StreamExecutionEnvironment environment) {
      super(
          new Configuration(),
          environment.getConfig(),
          environment.getCheckpointConfig(),
          SavepointRestoreSettings.none());
    }

    @Override
    public JobGraph getJobGraph(ClassLoader userCode, @Nullable JobID id) {
      throw new NotRecovered();
    }
  }

  private RecoveredJob() {}

  static boolean exists() throws Exception {
    // An environment submits only once under high availability, so the probe has its own.
    StreamExecutionEnvironment environment = StreamExecutionEnvironment.getExecutionEnvironment();
    Configuration options = Configuration.fromMap(environment.getConfiguration().toMap());
    if (!"embedded".equals(options.get(DeploymentOptions.TARGET))
        || !HighAvailabilityMode.isHighAvailabilityModeActivated(options)) {
      return false;
    }
    try {
      environment.executeAsync(new Probe(environment));
      return true;
    } catch (NotRecovered expected) {
      return false;
    }
  }
}
