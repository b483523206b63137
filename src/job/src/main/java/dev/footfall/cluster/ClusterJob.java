package dev.footfall.cluster;

import dev.footfall.FootfallException;
import dev.footfall.pipeline.runtime.RecentCount;
import dev.footfall.pipeline.runtime.RunReport;
import dev.footfall.pipeline.source.RecordsSkippedException;
import java.time.Duration;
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

/** Monitors and controls one job on a {@link FlinkCluster}, through Flink's REST API. */
public final class ClusterJob {
  private static final long POLL_MILLIS = 200;
  private static final int METRIC_POLLS = 10;
  private static final Duration METRICS_GRACE = Duration.ofSeconds(5);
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

  /** Returns the job's record counts so far. While the job runs, they are a few seconds old. */
  public RunReport progress() {
    return RunReport.of(cluster.await(client.getAccumulators(id, getClass().getClassLoader())));
  }

  /** Returns the final report of a job that has ended. Throws unless it finished successfully. */
  public RunReport result() throws Exception {
    if (status() != JobStatus.FINISHED) {
      throw failureOrCancellation();
    }
    return RunReport.of(
        cluster
            .await(client.requestJobResult(id))
            .toJobExecutionResult(getClass().getClassLoader())
            .getAllAccumulatorResults());
  }

  /**
   * Waits until every task is running. Cancels the job and throws if a task fails first, or if the
   * cluster does not provide enough slots in time.
   */
  public void awaitRunning() {
    long slotDeadline = System.nanoTime() + cluster.slotTimeout().toNanos();
    while (!allTasksRun()) {
      if (hasFailed()) {
        throw cancelAndReturn(failureOrCancellation());
      }
      if (System.nanoTime() - slotDeadline > 0 && lacksSlots()) {
        throw cancelAndReturn(
            new FootfallException(
                "The cluster has not given the job its %d slots in %d s. Add TaskManagers, lower the parallelism, or raise slot.request.timeout."
                    .formatted(parallelism(), cluster.slotTimeout().toSeconds())));
      }
      pause();
    }
  }

  /**
   * Waits until the job completes another checkpoint, and triggers one if none has completed after
   * a few seconds. Throws if the job fails or ends in the meantime.
   */
  public void awaitCheckpoint() {
    long failures = failures().size();
    long before = checkpoints().getCounts().getNumberCompletedCheckpoints();
    for (int poll = 1;
        checkpoints().getCounts().getNumberCompletedCheckpoints() == before;
        poll++) {
      if (status().isGloballyTerminalState() || failures().size() > failures) {
        throw failureOrCancellation();
      }
      if (poll == POLLS_BEFORE_CHECKPOINT) {
        var unused = client.triggerCheckpoint(id, CheckpointType.CONFIGURED);
      }
      pause();
    }
  }

  /** Stops the job with a savepoint, however long that takes, and returns the savepoint's path. */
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
      // An earlier command that was interrupted may already have stopped the job with a savepoint.
      return latestState()
          .filter(state -> status() == JobStatus.FINISHED)
          .orElseThrow(
              () ->
                  new FootfallException(
                      "The savepoint failed, and job %s has not been stopped: %s"
                          .formatted(id, Failures.cause(e)),
                      e));
    } finally {
      cluster.recordJobEnd();
    }
  }

  /**
   * Returns the path of the job's latest savepoint or checkpoint. Returns empty if there is none,
   * or if the latest is only in the JobManager's memory.
   */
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

  /**
   * Waits until Flink's cache of checkpoint statistics has expired after the job's end. Statistics
   * that were cached earlier may name a checkpoint that has since been deleted.
   */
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
    // The first request only makes the JobManager start fetching metrics, so ask again.
    JobMetrics metrics = new JobMetrics(cluster, details);
    for (int poll = 0;
        poll < 2
            || (poll < METRIC_POLLS && (metrics.isEmpty() || overdue(metrics, details) != null));
        poll++) {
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
        overdue(metrics, details),
        metrics.sum("lag_records"),
        metrics.max("clock_lag_ms"),
        metrics.max("freshness_ms_median"),
        metrics.max("freshness_ms_p99"),
        freshnessSampled(metrics),
        recentRejections(metrics, details),
        last == null
            ? null
            : new JobHealth.Checkpoint(
                Instant.ofEpochMilli(last.getLatestAckTimestamp()),
                last.getDuration(),
                last.getStateSize()),
        lastFailure().orElse(null));
  }

  private @Nullable Duration overdue(JobMetrics metrics, JobDetailsInfo details) {
    Long reportedAt = metrics.min("wall_clock_ms");
    Duration age = Duration.ofMillis(reportedAt == null ? 0 : details.getNow() - reportedAt);
    return age.compareTo(METRICS_GRACE) > 0
            && age.compareTo(METRICS_GRACE.plus(cluster.metricsInterval())) > 0
        ? age
        : null;
  }

  private static JobHealth.@Nullable Span freshnessSampled(JobMetrics metrics) {
    Long from = metrics.min("freshness_sampled_from");
    Long to = metrics.max("freshness_sampled_to");
    return from == null || to == null || from > to
        ? null
        : new JobHealth.Span(Instant.ofEpochMilli(from), Instant.ofEpochMilli(to));
  }

  private static JobHealth.@Nullable RecentRejections recentRejections(
      JobMetrics metrics, JobDetailsInfo details) {
    Long count = metrics.sum("recent_rejections");
    // The count starts again whenever the tasks do.
    long since =
        Math.max(
            details.getTimestamps().getOrDefault(JobStatus.RUNNING, 0L),
            RecentCount.start(details.getNow()));
    return count == null
        ? null
        : new JobHealth.RecentRejections(count, Instant.ofEpochMilli(since));
  }

  /** Cancels the job unless it has already ended, and waits until it has ended. */
  public void cancel() {
    if (!status().isGloballyTerminalState()) {
      cluster.await(client.cancel(id));
    }
    while (!status().isGloballyTerminalState()) {
      pause();
    }
    cluster.recordJobEnd();
  }

  /** Returns the cause of the job's latest failure or restart. */
  public Optional<String> lastFailure() {
    // Flink serves the exception history from a cache, which may not have the final failure yet.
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
    return cluster.send(request, parameters).getExceptionHistory().getEntries().stream()
        .filter(
            failure -> !failure.getStacktrace().contains(RecordsSkippedException.class.getName()))
        .toList();
  }

  /** Sleeps for the interval between two polls of the cluster. */
  public void pause() {
    cluster.await(
        new CompletableFuture<>().completeOnTimeout(id, POLL_MILLIS, TimeUnit.MILLISECONDS));
  }

  private CheckpointingStatistics checkpoints() {
    CheckpointingStatisticsHeaders request = CheckpointingStatisticsHeaders.getInstance();
    JobMessageParameters parameters = request.getUnresolvedMessageParameters();
    parameters.jobPathParameter.resolve(id);
    return cluster.send(request, parameters);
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

  private FootfallException cancelAndReturn(FootfallException failure) {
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

  private FootfallException failureOrCancellation() {
    return new FootfallException(
        lastFailure().map(cause -> "The job failed: " + cause).orElse("The job was cancelled."));
  }

  /** Returns the wall time at which the job last started or restarted. */
  public long runningSince() {
    return details().getTimestamps().getOrDefault(JobStatus.RUNNING, 0L);
  }
}
