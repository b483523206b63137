package dev.footfall.store.mirror;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Says which of a shard's rows are current. The key exists only while the shard's writers keep up.
 * The writers' script encodes it: the epoch and the generation in 8 bytes each, a byte of flags (1
 * for complete, 2 for evictable), and the run id.
 *
 * @param runId the server process on which the generation began
 * @param complete whether the shard had all of HBase's rows when the writers last checked
 * @param evictable whether the server's settings let it evict a row at any moment
 */
public record Gate(String runId, long epoch, long generation, boolean complete, boolean evictable) {
  private static final int RUN_ID_AT = 2 * Long.BYTES + 1;

  /** Returns null if the key is missing or is not a gate. */
  public static @Nullable Gate decode(byte @Nullable [] value) {
    if (value == null || value.length <= RUN_ID_AT) {
      return null;
    }
    ByteBuffer bytes = ByteBuffer.wrap(value);
    String runId = new String(value, RUN_ID_AT, value.length - RUN_ID_AT, US_ASCII);
    byte flags = value[RUN_ID_AT - 1];
    return new Gate(runId, bytes.getLong(), bytes.getLong(), (flags & 1) != 0, (flags & 2) != 0);
  }

  /** Whether a key that Redis lacks has no row in HBase either. */
  public boolean provesAbsence() {
    return complete && !evictable;
  }

  /** Whether the gate counts for a reader who got it from this server, and expects this epoch. */
  public boolean admits(String serverRunId, long expectedEpoch) {
    return epoch == expectedEpoch && runId.equals(serverRunId);
  }
}
