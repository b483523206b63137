package dev.footfall.store.meta;

/**
 * One writer's part of a job.
 *
 * @param job names the job in messages
 * @param firstGroup the first of the key groups whose rows this writer alone writes
 * @param lastGroup the last of them, inclusive
 * @param writers how many writers divide the job's cap on writes
 */
public record KeyGroupAssignment(String job, int firstGroup, int lastGroup, int writers) {
  /** The job's maximum parallelism. Stored leases name ranges of these groups. */
  public static final int KEY_GROUPS = 720;
}
