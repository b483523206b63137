package dev.footfall.cluster;

import dev.footfall.pipeline.runtime.RunReport;
import java.time.Duration;
import java.time.Instant;
import org.apache.flink.api.common.JobStatus;
import org.jspecify.annotations.Nullable;

/**
 * A snapshot of a running job's status and metrics, which may be a few seconds old. A figure is
 * null if Flink does not have it yet.
 *
 * @param overdueMetrics the age of the metrics, if Flink should have had newer ones by now
 * @param lag the number of records in the topic that the job has not read yet
 * @param clockLag how many milliseconds the slowest task's clock is behind the wall clock
 * @param freshnessMedian the median time in milliseconds from an event's arrival until HBase has
 *     the updated profile. Each task measures its last thousand or so writes, and this is the
 *     highest of their medians.
 * @param freshnessSampled when those writes were made
 */
public record JobHealth(
    JobStatus state,
    int parallelism,
    Instant started,
    RunReport records,
    @Nullable Duration overdueMetrics,
    @Nullable Long lag,
    @Nullable Long clockLag,
    @Nullable Long freshnessMedian,
    @Nullable Long freshnessP99,
    @Nullable Span freshnessSampled,
    @Nullable RecentRejections recentRejections,
    @Nullable Checkpoint checkpoint,
    @Nullable String lastFailure) {

  /** The times of the first and the last of some measurements. */
  public record Span(Instant from, Instant to) {}

  /** The number of records that the job has rejected since a time not long ago. */
  public record RecentRejections(long count, Instant since) {}

  /** The most recently completed checkpoint. */
  public record Checkpoint(Instant at, long millis, long bytes) {}
}
