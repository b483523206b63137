package dev.footfall.pipeline.intake;

import java.util.ArrayDeque;
import java.util.Deque;

/** What a task knows of one partition: how far it has read, and how long records have waited. */
final class PartitionProgress {
  private static final int MOST_SIGHTINGS = 256;

  /** At a wall time, the partition was seen to reach an offset. */
  private record Sighting(long end, long wall) {}

  private final Deque<Sighting> sightings = new ArrayDeque<>();
  long nextOffset;
  long newest = Long.MIN_VALUE;

  PartitionProgress(long nextOffset) {
    this.nextOffset = nextOffset;
  }

  /** Notes a record, and returns the wall time since which it is known to have been there. */
  long read(long offset, long arrival) {
    nextOffset = offset + 1;
    while (!sightings.isEmpty() && sightings.getFirst().end() <= offset) {
      sightings.removeFirst();
    }
    return sightings.isEmpty() ? arrival : Math.min(arrival, sightings.getFirst().wall());
  }

  void sighted(long end, long wall) {
    long known = sightings.isEmpty() ? nextOffset : sightings.getLast().end();
    if (end > known) {
      if (sightings.size() == MOST_SIGHTINGS) {
        sightings.removeLast();
      }
      sightings.addLast(new Sighting(end, wall));
    }
  }
}
