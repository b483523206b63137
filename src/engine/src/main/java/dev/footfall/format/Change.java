package dev.footfall.format;

import dev.footfall.event.BadRecord;
import dev.footfall.event.Reason;
import dev.footfall.event.Version;
import dev.footfall.event.text.Numbers;
import java.time.Instant;
import java.util.Arrays;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a change log says about one row, apart from its columns.
 *
 * @param time the log's own time in epoch milliseconds, or {@link #NO_TIME}
 * @param sequence see {@link Version#sequence}
 * @param timeFollowsLog whether a later change of a key never has an earlier time
 * @param unchanged see {@link Version#unchanged}
 */
@SuppressWarnings("ArrayRecordComponent")
record Change(
    Kind kind, long time, byte[] sequence, boolean timeFollowsLog, Set<String> unchanged) {
  static final long NO_TIME = 0;

  /** A row that no log describes. */
  static final Change PLAIN = at(Kind.ROW, NO_TIME);

  static final Change TOMBSTONE = at(Kind.DELETION, NO_TIME);

  enum Kind {
    ROW,
    SNAPSHOT,
    DELETION
  }

  static Change at(Kind kind, long time) {
    return new Change(kind, time, Version.NO_SEQUENCE, true, Set.of());
  }

  /** Reads a log's time from its tree. */
  static long timeOf(@Nullable Object tree) {
    return tree instanceof Instant time
        ? time.toEpochMilli()
        : tree == null ? NO_TIME : Math.max(NO_TIME, number(tree));
  }

  static long number(Object tree) {
    try {
      return tree instanceof Number number
          ? number.longValue()
          : Long.parseLong(Numbers.asText(tree.toString()));
    } catch (NumberFormatException e) {
      throw BadRecord.wrongType(tree.toString(), "is not a time or a position in a change log");
    }
  }

  static BadRecord truncation() {
    return new BadRecord(
        Reason.MALFORMED,
        "the database's table was truncated, and the record does not say which rows it had, so they are all still here. Use DELETE in place of TRUNCATE, or send a deletion for each key");
  }

  boolean deletes() {
    return kind == Kind.DELETION;
  }

  Change leaving(Set<String> columns) {
    return columns.isEmpty() ? this : new Change(kind, time, sequence, timeFollowsLog, columns);
  }

  /** Whether both give their rows the same version. */
  boolean isLike(Change other) {
    return time == other.time
        && Arrays.equals(sequence, other.sequence)
        && unchanged.equals(other.unchanged)
        && kind == other.kind;
  }
}
