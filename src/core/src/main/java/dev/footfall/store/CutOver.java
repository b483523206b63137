package dev.footfall.store;

/**
 * Where a topic's backfilled history ends. Its jobs count earlier events as duplicates.
 *
 * @param loaded false while a load is under way, and after one has failed
 * @param zone that of the dates in its index rows
 */
public record CutOver(long instant, boolean loaded, String zone) {
  /** The partition in the positions of backfilled events. */
  public static final int PARTITION = -1;
}
