package dev.footfall.event;

import dev.footfall.config.Settings;
import dev.footfall.schema.EventTable;
import java.io.Serializable;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The one rule for duplicates. An event is a duplicate if its table has already accepted one with
 * the same user and id, whose event time is no further from its own than the memory. Wall time
 * plays no part, so a live job, a replay and a batch agree. Each caller keeps the accepted times in
 * its own way.
 *
 * @param memoryMillis 0 if nothing is a duplicate
 */
public record DuplicateRule(long memoryMillis) implements Serializable {
  private static final long[] NONE = {};

  public static DuplicateRule of(EventTable table, Settings settings) {
    return new DuplicateRule(
        table.indexOf(EventTable.EVENT_ID) < 0
            ? 0
            : settings.get(EventSettings.DUPLICATE_MEMORY).toMillis());
  }

  public boolean applies() {
    return memoryMillis > 0;
  }

  /**
   * Whether, of two events with one user and id at these times, the later to come is a duplicate.
   */
  public boolean repeats(long time, long acceptedTime) {
    return applies() && Math.abs(time - acceptedTime) <= memoryMillis;
  }

  /**
   * Judges an event by the times of those with its user and id that have been accepted.
   *
   * @return those times with its own, or null if it is a duplicate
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
