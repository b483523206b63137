package dev.footfall.cluster;

import dev.footfall.pipeline.runtime.RunReport;
import java.time.Instant;
import org.apache.flink.api.common.JobStatus;
import org.jspecify.annotations.Nullable;

/**
 * A snapshot of a running job's status and metrics, which may be a few seconds old. A figure is
 * null if Flink does not have it yet.
 *
 * @param lag the number of records in the topic that the job has not read yet
 * @param clockLag how many milliseconds the slowest task's clock is behind the wall clock
 * @param freshnessMedian the median time in milliseconds from an event's arrival until HBase has
 *     the updated profile. Each task measures its last thousand or so writes, and this is the
 *     highest of their medians.
 */
public record JobHealth(
    JobStatus state,
    int parallelism,
    Instant started,
    RunReport records,
    @Nullable Long lag,
    @Nullable Long clockLag,
    @Nullable Long freshnessMedian,
    @Nullable Long freshnessP99,
    @Nullable Checkpoint checkpoint,
    @Nullable String lastFailure) {

  /** The most recently completed checkpoint. */
  public record Checkpoint(Instant at, long millis, long bytes) {}
}
