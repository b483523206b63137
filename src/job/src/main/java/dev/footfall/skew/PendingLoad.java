package dev.footfall.skew;

import dev.footfall.store.meta.History;
import dev.footfall.store.meta.Segment;
import dev.footfall.store.meta.StoredStream;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * The wall-clock time during which a backfill was stored, but the views did not count it yet.
 *
 * @param countedAt the first start of the job after the backfill
 */
record PendingLoad(long loadedAt, long countedAt) {
  static Stream<PendingLoad> allOf(History history) {
    return history.loads().stream()
        .map(
            load ->
                new PendingLoad(
                    Objects.requireNonNull(load.load()).at(), countedAt(history, load)));
  }

  /** Whether the row that was read may be from that time. */
  boolean overlaps(Read.Times read) {
    return loadedAt <= read.latest() && read.confirmedBefore() <= countedAt;
  }

  /** A job that finds a new backfill starts a new stream, and so a new segment. */
  private static long countedAt(History history, StoredStream load) {
    return history.segments().stream()
        .filter(
            segment ->
                history.stream(segment.stream())
                    .filter(stream -> stream.knownLoads().contains(load.id()))
                    .isPresent())
        .mapToLong(Segment::since)
        .min()
        .orElse(history.reader().startedAt());
  }
}
