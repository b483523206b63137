package dev.footfall.store.meta;

import java.io.Serializable;
import java.util.Map;

/**
 * The offsets of an origin that one stream has read. It is stored as JSON.
 *
 * @param to how far the job is known to have come
 * @param since the wall time of the first write, from which the events' TTL counts
 */
public record Segment(
    int stream, String origin, Map<Integer, Long> from, Map<Integer, Long> to, End end, long since)
    implements Serializable {
  /** For offsets among which one stream took over from another, at a place that is not known. */
  public static final int ANY_STREAM = Integer.MIN_VALUE;

  /** What lies beyond {@code to}. */
  public enum End {
    /** The job reads on, so all later offsets are this segment's. */
    OPEN,
    /** Nothing: the job stopped there with a savepoint. */
    EXACT,
    /** The job may have stored some more after its last checkpoint. */
    UNKNOWN
  }

  boolean covers(int partition, long offset) {
    return offset >= Offsets.at(from, partition)
        && (end == End.OPEN || offset < Offsets.at(to, partition));
  }

  public Segment endingAt(Map<Integer, Long> offsets, End how) {
    return new Segment(stream, origin, from, offsets, how, since);
  }
}
