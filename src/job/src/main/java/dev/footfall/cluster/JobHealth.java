package dev.footfall.cluster;

import dev.footfall.pipeline.runtime.RunReport;
import java.time.Instant;
import org.apache.flink.api.common.JobStatus;
import org.jspecify.annotations.Nullable;

/**
 * A running job's vital signs, some seconds old. A figure that Flink does not have yet is null.
 *
 * @param lag the records in the topic that are not yet read
 * @param clockLag milliseconds by which the slowest task's clock is behind the wall clock
 * @param freshnessMedian milliseconds from an event's arrival until HBase has its profile, over
 *     each task's last thousand or so; the slowest task's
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

  /** The last checkpoint to complete. */
  public record Checkpoint(Instant at, long millis, long bytes) {}
}
