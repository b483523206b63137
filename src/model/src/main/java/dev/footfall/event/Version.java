package dev.footfall.event;

import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import java.util.Arrays;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a record of a keyed table has beyond an event. Such a record's {@code user} is the text of
 * its primary key, as {@code ViewKey} encodes it, and its {@code time} is its version time.
 *
 * <p>Of a key's versions, the one with the greatest {@link #order} is the newest.
 *
 * @param deleted whether the record deletes its key. Only the key's columns then have values.
 * @param sequence the record's place in the database's log, as numbers that {@code writeOrdered}
 *     has written; empty if the record does not say
 * @param observedAt for {@link Timing#SNAPSHOT}, when the database was read, and otherwise 0
 * @param unchanged the physical columns that the log left out because they kept their values
 * @param owner {@code user_id} as text, if the table has that column and it is not blank
 * @param formerKey the key that has the unchanged values, if this record gives its row a new one
 */
@SuppressWarnings("ArrayRecordComponent")
public record Version(
    boolean deleted,
    byte[] sequence,
    Timing timing,
    long observedAt,
    Set<String> unchanged,
    @Nullable String owner,
    @Nullable String formerKey) {

  /** The version time of a row that holds for all time. */
  public static final long ALL_TIME = 0;

  public static final byte[] NO_SEQUENCE = {};

  /** Where a version time comes from, which decides whether earlier versions can raise it. */
  public enum Timing {
    /** The record gives the time, or the time has been settled. A stored version is always so. */
    FINAL,
    /**
     * The time is the column {@code version_time} of a change log, which is set before the commit.
     */
    COLUMN,
    /** The time is Kafka's, or {@link #ALL_TIME} for a row from a file. */
    ARRIVAL,
    /** The row is from a snapshot, so its time is {@link #ALL_TIME} if it is its key's first. */
    SNAPSHOT
  }

  /** Creates a version whose row keeps its key. */
  public Version(
      boolean deleted,
      byte[] sequence,
      Timing timing,
      long observedAt,
      Set<String> unchanged,
      @Nullable String owner) {
    this(deleted, sequence, timing, observedAt, unchanged, owner, null);
  }

  /** Returns a version whose time is final and which has all its columns. */
  public static Version of(boolean deleted, byte[] sequence, @Nullable String owner) {
    return new Version(deleted, sequence, Timing.FINAL, 0, Set.of(), owner);
  }

  /** Whether the version must be completed from the one before it. */
  public boolean dependsOnPrevious() {
    return timing != Timing.FINAL || !unchanged.isEmpty();
  }

  /**
   * Returns bytes that sort by the version time, then the sequence, and then the position. The last
   * byte says whether the version is a deletion. This is a stored format, and no order is a prefix
   * of another.
   */
  public byte[] order(long time, Position position) {
    ByteWriter out = new ByteWriter().writeOrdered(time).write(sequence).write(0);
    out.writeOrdered(position.partition()).writeOrdered(position.offset());
    return out.writeOrdered(position.index()).write(deleted ? 1 : 0).toArray();
  }

  /** Returns bytes that sort above the orders at or before the time, and below all others. */
  public static byte[] firstOrderAfter(long time) {
    return new ByteWriter().writeOrdered(time + 1).toArray();
  }

  /** Returns the version time of an {@link #order}. */
  public static long timeOf(byte[] order) {
    return ByteReader.of(order).readOrdered();
  }

  /**
   * Returns the final version time, given the order of the key's newest version so far.
   *
   * <p>A record without a time of its own must not lose to one that came before it in the log, as
   * it would if two producers' clocks differed. Neither must a row lose to the deletion before it,
   * whose time is that of a commit. A second snapshot shows changes that the log has missed, so it
   * counts from when it was taken.
   */
  public long timeAfter(byte @Nullable [] newest, long time, Position position) {
    if (timing == Timing.FINAL
        || newest == null
        || (timing == Timing.COLUMN && newest[newest.length - 1] == 0)) {
      return time;
    }
    long newestTime = timeOf(newest);
    if (timing != Timing.SNAPSHOT) {
      return Arrays.compareUnsigned(order(newestTime, position), newest) >= 0
          ? Math.max(time, newestTime)
          : time;
    }
    // A copy of the newest version's own snapshot differs from it only in its position, and takes
    // its time. That is ALL_TIME for a first snapshot, and observedAt for a later one.
    Position compared =
        observedAt == newestTime
            ? new Position(Integer.MAX_VALUE, Long.MAX_VALUE)
            : sequence.length > 0 ? new Position(Integer.MIN_VALUE, 0) : position;
    boolean later = Arrays.compareUnsigned(order(newestTime, compared), newest) > 0;
    return later && observedAt >= newestTime ? observedAt : time;
  }
}
