package dev.footfall.batch.verify;

import dev.footfall.schema.Profile;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One difference between what is stored and what the stored events imply.
 *
 * @param view null for the index, whose key is type, date and user, and which has no qualifier
 * @param stored as JSON, like {@code expected}
 * @param asOf the row's instant, so that a finding on a row that has changed since is another
 *     finding
 */
public record Finding(
    @Nullable String view,
    List<String> key,
    String qualifier,
    Kind kind,
    String stored,
    String expected,
    long asOf) {

  /** The instant of a finding on an absent row, or on the index. */
  public static final long NO_ROW = 0;

  static long instantOf(@Nullable Profile row) {
    return row == null ? NO_ROW : row.asOf();
  }

  /** How the two differ. */
  public enum Kind {
    MISMATCHED,
    /** The events call for a value or an index row that is not there. */
    MISSING,
    /** There is a value or an index row, and no event behind it. */
    EXTRA
  }
}
