package dev.footfall.batch.verify;

import dev.footfall.schema.Profile;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One difference between what HBase holds and what the stored events imply.
 *
 * @param view null for a row of the index, which has no qualifier and whose key is event type, date
 *     and user
 * @param stored the stored value, as JSON
 * @param expected the recomputed value, as JSON
 * @param asOf the row's as-of time. It is part of a finding's identity, so the same difference in a
 *     rewritten row is a different finding.
 */
public record Finding(
    @Nullable String view,
    List<String> key,
    String qualifier,
    Kind kind,
    String stored,
    String expected,
    long asOf) {

  /** The {@code asOf} of a finding about a missing row or an index row. */
  public static final long NO_ROW = 0;

  static long asOfTime(@Nullable Profile row) {
    return row == null ? NO_ROW : row.asOf();
  }

  /** How the stored value differs from the expected value. */
  public enum Kind {
    MISMATCHED,
    /** The events imply a value or an index row that is not stored. */
    MISSING,
    /** A value or an index row is stored, but no event accounts for it. */
    EXTRA
  }
}
