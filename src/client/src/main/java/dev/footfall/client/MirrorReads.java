package dev.footfall.client;

import java.util.Map;

/**
 * How many rows a client has read by key since it connected, by where they came from. All counts
 * are 0 unless {@code footfall.mirror.url} is set.
 *
 * @param served the rows that the Redis mirror gave
 * @param fallbacks the rows that were read from HBase instead, for each reason: {@code
 *     not_mirrored}, {@code unavailable}, {@code not_current}, {@code not_copied} and {@code
 *     damaged}
 */
public record MirrorReads(long served, Map<String, Long> fallbacks) {
  /** Returns the number of rows that were read from HBase, for any reason. */
  public long fellBack() {
    return fallbacks.values().stream().mapToLong(Long::longValue).sum();
  }
}
