package dev.footfall.store.meta;

import org.jspecify.annotations.Nullable;

/**
 * A pipeline's latest streaming job, for finding its state once the cluster has forgotten it.
 *
 * @param from the savepoint or checkpoint from which it started
 * @param checkpoints the folder that holds its checkpoints, if that is known
 * @param savepoints the folder in which it was last asked to make a savepoint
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
