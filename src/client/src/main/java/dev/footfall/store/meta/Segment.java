package dev.footfall.store.meta;

import java.io.Serializable;
import java.util.Map;

/**
 * A range of offsets of one origin (a Kafka log) that a job has read into one stream. It is stored
 * as JSON, as part of a {@link History}.
 *
 * @param to the offsets that the job is known to have reached
 * @param since the wall-clock time of the first write, from which the events' TTL counts
 */
public record Segment(
    int stream, String origin, Map<Integer, Long> from, Map<Integer, Long> to, End end, long since)
    implements Serializable {
  /**
   * The stream of a segment in which one stream took over from another at an unknown offset, so
   * that rows of any stream count.
   */
  public static final int ANY_STREAM = Integer.MIN_VALUE;

  /** Says whether the job may have stored events beyond {@code to}. */
  public enum End {
    /** The job is still reading, so all later offsets belong to this segment. */
    OPEN,
    /** The job stopped at {@code to} with a savepoint, and stored nothing beyond it. */
    EXACT,
    /** The job may have stored more events after its last checkpoint. */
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
