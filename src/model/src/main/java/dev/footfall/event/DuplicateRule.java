package dev.footfall.event;

import dev.footfall.config.Settings;
import dev.footfall.schema.EventTable;
import java.io.Serializable;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Decides which events are duplicates. An event is a duplicate if its table has already accepted an
 * event with the same user and id, and their event times are at most {@code memoryMillis} apart.
 * The wall clock plays no part, so a live job, a replay and a batch job agree. Every caller uses
 * this rule, and stores the accepted times in its own way.
 *
 * @param memoryMillis the greatest distance in event time, or 0 if no event is a duplicate
 */
public record DuplicateRule(long memoryMillis) implements Serializable {
  private static final long[] NONE = {};

  public static DuplicateRule of(EventTable table, Settings settings) {
    return new DuplicateRule(
        table.keyed() || table.indexOf(EventTable.EVENT_ID) < 0
            ? 0
            : settings.get(EventSettings.DUPLICATE_MEMORY).toMillis());
  }

  public boolean applies() {
    return memoryMillis > 0;
  }

  /** Whether an event duplicates an accepted event that has the same user and id. */
  public boolean repeats(long time, long acceptedTime) {
    return applies() && Math.abs(time - acceptedTime) <= memoryMillis;
  }

  /**
   * Checks an event against the times of the accepted events that have the same user and id.
   *
   * @return those times with the event's own time added, or null if the event is a duplicate
   */
  public long @Nullable [] accept(long time, long @Nullable [] acceptedTimes) {
    long[] before = acceptedTimes == null ? NONE : acceptedTimes;
    for (long accepted : before) {
      if (repeats(time, accepted)) {
        return null;
      }
    }
    long[] after = Arrays.copyOf(before, before.length + 1);
    after[before.length] = time;
    return after;
  }
}
