package dev.footfall.job;

import dev.footfall.FootfallException;
import dev.footfall.pipeline.intake.RunReport;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.client.program.rest.RestClusterClient;
import org.apache.flink.runtime.execution.ExecutionState;
import org.apache.flink.runtime.rest.messages.EmptyRequestBody;
import org.apache.flink.runtime.rest.messages.JobExceptionsHeaders;
import org.apache.flink.runtime.rest.messages.JobExceptionsInfoWithHistory.RootExceptionInfo;
import org.apache.flink.runtime.rest.messages.job.JobDetailsInfo;
import org.apache.flink.runtime.rest.messages.job.JobExceptionsMessageParameters;

/** One job on a {@link FlinkCluster}. */
public final class ClusterJob {
  private static final long POLL_MILLIS = 200;

  private final FlinkCluster cluster;
  private final RestClusterClient<?> client;
  private final JobID id;

  ClusterJob(FlinkCluster cluster, RestClusterClient<?> client, JobID id) {
    this.cluster = cluster;
    this.client = client;
    this.id = id;
  }

  public JobID id() {
    return id;
  }

  public JobStatus status() {
    return cluster.await(client.getJobStatus(id));
  }

  /** What the job has done so far, a few seconds late while it runs. */
  public RunReport progress() {
    return RunReport.of(cluster.await(client.getAccumulators(id, getClass().getClassLoader())));
  }

  /** The report of a job that has ended. Throws if it did not finish. */
  public RunReport result() throws Exception {
    if (status() != JobStatus.FINISHED) {
      throw ended();
    }
    return RunReport.of(
        cluster
            .await(client.requestJobResult(id))
            .toJobExecutionResult(getClass().getClassLoader())
            .getAllAccumulatorResults());
  }

  /** Waits until every task runs. If one fails first, cancels the job and throws. */
  public void awaitRunning() {
    while (!allTasksRun()) {
      if (status().isGloballyTerminalState() || lastFailure().isPresent()) {
        FootfallException failure = ended();
        cancel();
        throw failure;
      }
      pause();
    }
  }

  /** Cancels the job, unless it has ended, and waits for that. */
  public void cancel() {
    if (!status().isGloballyTerminalState()) {
      cluster.await(client.cancel(id));
    }
    while (!status().isGloballyTerminalState()) {
      pause();
    }
  }

  /** The cause of the job's latest failure or restart. */
  public Optional<String> lastFailure() {
    JobExceptionsHeaders request = JobExceptionsHeaders.getInstance();
    JobExceptionsMessageParameters parameters = request.getUnresolvedMessageParameters();
    parameters.jobPathParameter.resolve(id);
    List<RootExceptionInfo> failures =
        cluster
            .await(client.sendRequest(request, parameters, EmptyRequestBody.getInstance()))
            .getExceptionHistory()
            .getEntries();
    return failures.stream().findFirst().map(failure -> Failures.cause(failure.getStacktrace()));
  }

  /** Waits for as long as is polite between two questions to the cluster. */
  public void pause() {
    cluster.await(
        new CompletableFuture<>().completeOnTimeout(id, POLL_MILLIS, TimeUnit.MILLISECONDS));
  }

  private boolean allTasksRun() {
    JobDetailsInfo details = cluster.await(client.getJobDetails(id));
    return details.getJobStatus() == JobStatus.RUNNING
        && details.getJobVertexInfos().stream()
            .allMatch(
                vertex ->
                    vertex.getTasksPerState().getOrDefault(ExecutionState.RUNNING, 0)
                        == vertex.getParallelism());
  }

  private FootfallException ended() {
    return new FootfallException(
        lastFailure().map(cause -> "The job failed: " + cause).orElse("The job was cancelled."));
  }
}
