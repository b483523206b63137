package dev.footfall.writer;

import dev.footfall.store.meta.KeyGroupAssignment;

/**
 * A writer's exclusive right to assign cell timestamps to the rows of a range of key groups. It is
 * stored as JSON in the meta table.
 *
 * @param holder an id that is unique to one writer
 * @param ceiling the highest timestamp that any holder of this range has used or may use
 * @param ended whether the lease was released or revoked; it stays stored so that the next writer
 *     can start above its ceiling
 */
record Lease(
    String job, String holder, int firstGroup, int lastGroup, long ceiling, boolean ended) {
  boolean overlaps(KeyGroupAssignment assignment) {
    return firstGroup <= assignment.lastGroup() && assignment.firstGroup() <= lastGroup;
  }

  Lease renewedTo(long newCeiling) {
    return new Lease(job, holder, firstGroup, lastGroup, newCeiling, false);
  }

  Lease endedAt(long lastTimestamp) {
    return new Lease(job, holder, firstGroup, lastGroup, lastTimestamp, true);
  }
}
