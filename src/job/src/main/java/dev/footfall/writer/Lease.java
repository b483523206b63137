package dev.footfall.writer;

import dev.footfall.store.meta.KeyGroupAssignment;

/**
 * A writer's right to stamp the rows of some key groups, as stored.
 *
 * @param holder unique to one writer
 * @param ceiling no holder of this range has used or may use a higher stamp
 * @param ended released or revoked; the lease stays on record for its ceiling
 */
record Lease(
    String job, String holder, int firstGroup, int lastGroup, long ceiling, boolean ended) {
  boolean overlaps(KeyGroupAssignment share) {
    return firstGroup <= share.lastGroup() && share.firstGroup() <= lastGroup;
  }

  Lease renewedTo(long newCeiling) {
    return new Lease(job, holder, firstGroup, lastGroup, newCeiling, false);
  }

  Lease endedAt(long lastStamp) {
    return new Lease(job, holder, firstGroup, lastGroup, lastStamp, true);
  }
}
