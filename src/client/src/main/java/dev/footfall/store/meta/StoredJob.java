package dev.footfall.store.meta;

import org.jspecify.annotations.Nullable;

/**
 * A pipeline's most recent streaming job. It is stored as JSON, so that the job's state can be
 * found after the Flink cluster has forgotten the job.
 *
 * @param from the savepoint or checkpoint from which the job started
 * @param checkpoints the folder that holds its checkpoints, if that is known
 * @param savepoints the folder in which it was last asked to take a savepoint
 * @param stoppedAt the savepoint with which it stopped
 */
public record StoredJob(
    String id,
    int parallelism,
    @Nullable String from,
    @Nullable String checkpoints,
    @Nullable String savepoints,
    @Nullable String stoppedAt) {

  public StoredJob stoppingIn(@Nullable String folder) {
    return new StoredJob(id, parallelism, from, checkpoints, folder, null);
  }

  public StoredJob stoppedWith(String savepoint) {
    return new StoredJob(id, parallelism, from, checkpoints, savepoints, savepoint);
  }
}
