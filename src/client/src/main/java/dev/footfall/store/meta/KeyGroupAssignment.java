package dev.footfall.store.meta;

/**
 * The key groups whose rows one writing subtask of a job is responsible for.
 *
 * @param job the job's name, for messages
 * @param firstGroup the first of the key groups whose rows only this writer writes
 * @param lastGroup the last of those key groups, inclusive
 * @param writers how many writers share the job's limit on the write rate
 */
public record KeyGroupAssignment(String job, int firstGroup, int lastGroup, int writers) {
  /**
   * The job's maximum parallelism. It must not change, because stored leases name ranges of groups.
   */
  public static final int KEY_GROUPS = 720;
}
