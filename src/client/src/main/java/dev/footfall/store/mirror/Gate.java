package dev.footfall.store.mirror;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Says which of a shard's rows are current. The key exists only while the shard's writers keep up.
 * The writers' script encodes it: the epoch and the generation in 8 bytes each, a byte that is 1 if
 * the shard is complete, and the run id.
 *
 * @param runId the server process on which the generation began
 * @param complete whether a key that Redis lacks has no row in HBase either
 */
public record Gate(String runId, long epoch, long generation, boolean complete) {
  private static final int RUN_ID_AT = 2 * Long.BYTES + 1;

  /** Returns null if the key is missing or is not a gate. */
  public static @Nullable Gate decode(byte @Nullable [] value) {
    if (value == null || value.length <= RUN_ID_AT) {
      return null;
    }
    ByteBuffer bytes = ByteBuffer.wrap(value);
    String runId = new String(value, RUN_ID_AT, value.length - RUN_ID_AT, US_ASCII);
    return new Gate(runId, bytes.getLong(), bytes.getLong(), bytes.get() == 1);
  }

  /** Whether the gate counts for a reader who got it from this server, and expects this epoch. */
  public boolean admits(String serverRunId, long expectedEpoch) {
    return epoch == expectedEpoch && runId.equals(serverRunId);
  }
}
