package dev.footfall.mirror;

import dev.footfall.schema.Profile;
import dev.footfall.store.meta.ColumnOwnership;
import dev.footfall.store.mirror.MirrorRows;
import java.time.Duration;
import java.util.List;

/** Decides what Redis must hold for a row of one owner, so that it says what HBase says. */
final class RowEncoder {
  /** A larger row would hold up the server's other readers, so it is left to HBase. */
  static final int MAX_ROW_BYTES = 256 << 10;

  private final MirrorRows rows;
  private final long ttl;
  private final int longestQualifier;

  /** The TTL is that of the view's table. */
  RowEncoder(ColumnOwnership owner, Duration ttl) {
    this.rows = new MirrorRows(owner);
    this.ttl = ttl.toMillis();
    longestQualifier = owner.meanings().keySet().stream().mapToInt(String::length).max().orElse(0);
  }

  long definitions() {
    return rows.definitions();
  }

  long ttlMillis() {
    return ttl;
  }

  /**
   * Encodes a write that HBase has acknowledged. This is on the per-event path.
   *
   * @param floor the cell timestamp up to which a {@link Profile#deletion} deletes
   * @param cellLimit the size above which a cell was stored as NULL, in this write or an earlier
   *     one
   */
  EncodedRow written(Profile profile, long timestamp, long floor, long cellLimit) {
    if (profile.isDeletion()) {
      // HBase keeps the row if this writer wrote it, and Redis may lack that row for now.
      return new EncodedRow(profile.key(), MirrorRows.referral(0, floor), EncodedRow.BRIEF);
    }
    if (profile.excluded()) {
      return new EncodedRow(profile.key(), MirrorRows.tombstone(0, timestamp), EncodedRow.BRIEF);
    }
    EncodedRow row = stored(profile, timestamp);
    // A character takes at most three bytes, so no cell of the row is larger than this.
    long largestCell = 3L * (row.bytes() - row.value().length + longestQualifier);
    return largestCell + row.value().length > cellLimit
        ? referral(profile.key(), timestamp, row.expiry())
        : row;
  }

  /** Encodes a row whose latest cell has this timestamp. */
  EncodedRow stored(Profile profile, long timestamp) {
    byte[] value = rows.encode(0, timestamp, profile.asOf(), profile.values());
    return value.length > MAX_ROW_BYTES
        ? referral(profile.key(), timestamp, timestamp + ttl)
        : new EncodedRow(profile.key(), value, timestamp + ttl);
  }

  static EncodedRow referral(List<String> key, long timestamp, long expiry) {
    return new EncodedRow(key, MirrorRows.referral(0, timestamp), expiry);
  }
}
