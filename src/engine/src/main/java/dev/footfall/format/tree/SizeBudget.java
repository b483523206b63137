package dev.footfall.format.tree;

import dev.footfall.event.BadRecord;
import dev.footfall.event.Limits;
import dev.footfall.event.Reason;

/**
 * Bounds the tree of one binary record. A few bytes can stand for any number of nulls, defaults or
 * field names, so the limit on a record's bytes does not bound its memory or its stored size.
 */
public final class SizeBudget {
  /** The limit on the tree's size, which is about the length of its JSON text. */
  private static final int LIMIT = 4 * Limits.RECORD_BYTES;

  /** What a value costs before its name and its text. */
  private static final int VALUE = 16;

  private long left = LIMIT;

  public void reset() {
    left = LIMIT;
  }

  /** Counts values and characters, and throws {@link BadRecord} if there are too many. */
  public void spend(long values, long characters) {
    left -= Math.min(values, LIMIT) * VALUE + characters;
    if (left < 0) {
      throw new BadRecord(
          Reason.TOO_LARGE,
          "the record is damaged, or its values take more than " + LIMIT + " bytes when unpacked");
    }
  }

  /** Returns the depth of the values in an object or array. The record itself has depth 0. */
  public static int deeper(int depth) {
    if (depth >= Limits.NESTING) {
      throw new BadRecord(
          Reason.TOO_LARGE, "the record nests deeper than " + Limits.NESTING + " levels");
    }
    return depth + 1;
  }
}
