package dev.footfall.store;

/**
 * Where a topic's backfilled history ends. Its jobs count earlier events as duplicates.
 *
 * @param loaded false while a load is under way, and after one has failed
 */
public record CutOver(long instant, boolean loaded) {
  /** The partition in the positions of backfilled events. */
  public static final int PARTITION = -1;
}
