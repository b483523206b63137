package dev.footfall.mirror;

import dev.footfall.store.mirror.MirrorRows;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * A row, tombstone or referral on its way to Redis. It gets its generation when it is sent.
 *
 * @param expiry the wall-clock time at which it expires, or {@link #BRIEF}
 */
@SuppressWarnings("ArrayRecordComponent")
record EncodedRow(List<String> key, byte[] value, long expiry) {
  /** The expiry of what only has to stop a copy that read the row before it was deleted. */
  static final long BRIEF = -1;

  /** This is well over the time within which the script accepts a copied row. */
  private static final long BRIEF_MILLIS = 30_000;

  private static final int OVERHEAD = 200;

  long timestamp() {
    return MirrorRows.timestamp(value);
  }

  byte[] in(long generation) {
    return ByteBuffer.wrap(value).putLong(generation).array();
  }

  long lifeAt(long now) {
    return expiry == BRIEF ? BRIEF_MILLIS : Math.max(1, expiry - now);
  }

  /** Estimates the memory that the row takes up while it waits. */
  int bytes() {
    int bytes = OVERHEAD + value.length;
    for (String column : key) {
      bytes += column.length();
    }
    return bytes;
  }
}
