package dev.footfall.cluster;

import dev.footfall.FootfallException;
import dev.footfall.pipeline.runtime.RunReport;
import dev.footfall.pipeline.source.RecordsSkippedException;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.client.program.rest.RestClusterClient;
import org.apache.flink.core.execution.CheckpointType;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.execution.ExecutionState;
import org.apache.flink.runtime.rest.messages.JobExceptionsHeaders;
import org.apache.flink.runtime.rest.messages.JobExceptionsInfoWithHistory.RootExceptionInfo;
import org.apache.flink.runtime.rest.messages.JobMessageParameters;
import org.apache.flink.runtime.rest.messages.checkpoints.CheckpointStatistics;
import org.apache.flink.runtime.rest.messages.checkpoints.CheckpointingStatistics;
import org.apache.flink.runtime.rest.messages.checkpoints.CheckpointingStatisticsHeaders;
import org.apache.flink.runtime.rest.messages.job.JobDetailsInfo;
import org.apache.flink.runtime.rest.messages.job.JobExceptionsMessageParameters;
import org.jspecify.annotations.Nullable;

/** One job on a {@link FlinkCluster}. */
public final class ClusterJob {
  private static final long POLL_MILLIS = 200;
  private static final int METRIC_POLLS = 10;
  private static final int POLLS_BEFORE_CHECKPOINT = 15;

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
    long slotDeadline = System.nanoTime() + cluster.slotPatience().toNanos();
    while (!allTasksRun()) {
      if (hasFailed()) {
        throw cancelled(ended());
      }
      if (System.nanoTime() - slotDeadline > 0 && lacksSlots()) {
        throw cancelled(
            new FootfallException(
                "The cluster has not given the job its %d slots in %d s. Add TaskManagers, lower the parallelism, or raise slot.request.timeout."
                    .formatted(parallelism(), cluster.slotPatience().toSeconds())));
      }
      pause();
    }
  }

  /** Has the job run for a moment, and then make a checkpoint. Throws if it fails meanwhile. */
  public void awaitCheckpoint() {
    long failures = failures().size();
    long before = checkpoints().getCounts().getNumberCompletedCheckpoints();
    for (int poll = 1;
        checkpoints().getCounts().getNumberCompletedCheckpoints() == before;
        poll++) {
      if (status().isGloballyTerminalState() || failures().size() > failures) {
        throw ended();
      }
      if (poll == POLLS_BEFORE_CHECKPOINT) {
        var unused = client.triggerCheckpoint(id, CheckpointType.CONFIGURED);
      }
      pause();
    }
  }

  /** Ends the job with a savepoint, however long that takes, and returns where it is. */
  public String stop(@Nullable String folder, boolean canonical, boolean drain) {
    try {
      return client
          .stopWithSavepoint(
              id,
              drain,
              folder,
              canonical ? SavepointFormatType.CANONICAL : SavepointFormatType.NATIVE)
          .join();
    } catch (CompletionException e) {
      // An interrupted command may have asked for the same.
      return latestState()
          .filter(state -> status() == JobStatus.FINISHED)
          .orElseThrow(
              () ->
                  new FootfallException(
                      "The savepoint failed, and job %s has not been stopped: %s"
                          .formatted(id, Failures.cause(e)),
                      e));
    } finally {
      cluster.noteEnd();
    }
  }

  /** Where the job's latest savepoint or checkpoint is, unless that is only in memory. */
  public Optional<String> latestState() {
    if (status().isGloballyTerminalState()) {
      awaitFinalStatistics();
    }
    CheckpointingStatistics.LatestCheckpoints latest = checkpoints().getLatestCheckpoints();
    return Stream.of(latest.getCompletedCheckpointStatistics(), latest.getSavepointStatistics())
        .filter(Objects::nonNull)
        .max(Comparator.comparingLong(CheckpointStatistics::getId))
        .map(it -> it.getExternalPath())
        .filter(path -> !path.startsWith("<"));
  }

  /** Flink caches checkpoint statistics, and those from before the end may name a deleted one. */
  private void awaitFinalStatistics() {
    JobDetailsInfo details = details();
    while (!details.getJobStatus().isGloballyTerminalState()
        || details.getNow() - details.getEndTime() <= cluster.statisticsLifetime().toMillis()) {
      pause();
      details = details();
    }
  }

  public int parallelism() {
    return details().getJobVertexInfos().stream()
        .mapToInt(vertex -> vertex.getParallelism())
        .max()
        .orElse(1);
  }

  public JobHealth health() {
    JobDetailsInfo details = details();
    // The first request only makes the JobManager fetch the metrics.
    JobMetrics metrics = new JobMetrics(cluster, details);
    for (int poll = 0; poll < 2 || (poll < METRIC_POLLS && metrics.isEmpty()); poll++) {
      pause();
      metrics = new JobMetrics(cluster, details);
    }
    CheckpointStatistics last =
        details.getJobStatus() == JobStatus.INITIALIZING
            ? null
            : checkpoints().getLatestCheckpoints().getCompletedCheckpointStatistics();
    return new JobHealth(
        details.getJobStatus(),
        parallelism(),
        Instant.ofEpochMilli(details.getStartTime()),
        progress(),
        metrics.sum("lag_records"),
        metrics.greatest("clock_lag_ms"),
        metrics.greatest("freshness_ms_median"),
        metrics.greatest("freshness_ms_p99"),
        last == null
            ? null
            : new JobHealth.Checkpoint(
                Instant.ofEpochMilli(last.getLatestAckTimestamp()),
                last.getDuration(),
                last.getStateSize()),
        lastFailure().orElse(null));
  }

  /** Cancels the job, unless it has ended, and waits for that. */
  public void cancel() {
    if (!status().isGloballyTerminalState()) {
      cluster.await(client.cancel(id));
    }
    while (!status().isGloballyTerminalState()) {
      pause();
    }
    cluster.noteEnd();
  }

  /** The cause of the job's latest failure or restart. */
  public Optional<String> lastFailure() {
    // The history of failures is served from a cache, which may not have the last one yet.
    if (status() == JobStatus.FAILED) {
      return cluster
          .await(client.requestJobResult(id))
          .getSerializedThrowable()
          .map(Failures::cause);
    }
    return failures().stream().findFirst().map(failure -> Failures.cause(failure.getStacktrace()));
  }

  private List<RootExceptionInfo> failures() {
    JobExceptionsHeaders request = JobExceptionsHeaders.getInstance();
    JobExceptionsMessageParameters parameters = request.getUnresolvedMessageParameters();
    parameters.jobPathParameter.resolve(id);
    return cluster.ask(request, parameters).getExceptionHistory().getEntries().stream()
        .filter(
            failure -> !failure.getStacktrace().contains(RecordsSkippedException.class.getName()))
        .toList();
  }

  /** Waits for as long as is polite between two questions to the cluster. */
  public void pause() {
    cluster.await(
        new CompletableFuture<>().completeOnTimeout(id, POLL_MILLIS, TimeUnit.MILLISECONDS));
  }

  private CheckpointingStatistics checkpoints() {
    CheckpointingStatisticsHeaders request = CheckpointingStatisticsHeaders.getInstance();
    JobMessageParameters parameters = request.getUnresolvedMessageParameters();
    parameters.jobPathParameter.resolve(id);
    return cluster.ask(request, parameters);
  }

  private JobDetailsInfo details() {
    return cluster.await(client.getJobDetails(id));
  }

  private boolean hasFailed() {
    return status().isGloballyTerminalState() || lastFailure().isPresent();
  }

  private boolean lacksSlots() {
    return details().getJobVertexInfos().stream()
        .anyMatch(
            vertex -> vertex.getTasksPerState().getOrDefault(ExecutionState.SCHEDULED, 0) > 0);
  }

  private FootfallException cancelled(FootfallException failure) {
    cancel();
    return failure;
  }

  public boolean allTasksRun() {
    JobDetailsInfo details = details();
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
