package dev.footfall.pipeline.source;

import dev.footfall.event.Envelope;
import dev.footfall.event.RawRecord;

/**
 * Decides when one source task may emit an event that is joined. An event must see every version
 * that reached Kafka a margin before it did. The event reached Kafka before it was read, so it may
 * go once the joins have all that reached Kafka a margin before it was read. A quiet or busy keyed
 * table therefore delays nothing while the job keeps up with it, and a catch-up reads it first.
 *
 * <p>The reader and the operator that is chained to it share the gate, on one thread.
 */
public final class JoinGate {
  private final long marginMillis;
  private final boolean bounded;
  private final int allPartitions;

  /** What the joins reported before this may be from a failed attempt. */
  private final long startedAt = System.currentTimeMillis();

  private final Runnable onAdvance;
  private long joinedUpTo = Long.MIN_VALUE;
  private boolean holding;
  private boolean versionsEnded;

  JoinGate(long marginMillis, boolean bounded, int allPartitions, Runnable onAdvance) {
    this.bounded = bounded;
    this.marginMillis = marginMillis;
    this.allPartitions = allPartitions;
    this.onAdvance = onAdvance;
  }

  /** Returns how many partitions the joined tables have, or 0 for a bounded source. */
  public int allPartitions() {
    return allPartitions;
  }

  public boolean isBounded() {
    return bounded;
  }

  /** Whether a bounded source has emitted all of this task's versions. */
  public boolean versionsEnded() {
    return versionsEnded;
  }

  /** Whether the joins have all that was in Kafka when the task started. */
  public boolean hasOpened() {
    return joinedUpTo >= startedAt;
  }

  /** Whether events are waiting, or soon will be unless {@link #advance} is called. */
  public boolean needsAdvance(long wall) {
    return holding || !hasOpened() || joinedUpTo < wall - marginMillis / 2;
  }

  /** Says that the joins have every version which reached Kafka before this wall time. */
  public void advance(long upTo) {
    if (upTo > joinedUpTo) {
      joinedUpTo = upTo;
      onAdvance.run();
    }
  }

  /**
   * Returns how far the joins must be for an event that is read now. An event from a file has no
   * margin, because it must see the versions that were sent just before it.
   */
  long neededFor(RawRecord event, long wall) {
    long sentAt = event.origin() == null ? Envelope.NO_TIMESTAMP : event.envelope().timestamp();
    return Math.max(Math.max(startedAt, wall - marginMillis), Math.min(sentAt, wall));
  }

  boolean admits(long needed) {
    return joinedUpTo >= needed;
  }

  void setHolding(boolean now) {
    holding = now;
  }

  void endVersions() {
    versionsEnded = true;
  }
}
