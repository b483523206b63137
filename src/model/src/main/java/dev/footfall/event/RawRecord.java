package dev.footfall.event;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A record as it travels through Kafka.
 *
 * @param value a JSON object, or CSV cells; null for a tombstone
 * @param origin {@code file:line}, if it came from a file
 * @param fault why it could not be read from that file, as {@code reason code: detail}
 * @param trail the rejections behind it, if it is a dead letter that was sent again
 * @param columns the source fields of its CSV cells, one a line; null for the declared order
 */
@SuppressWarnings("ArrayRecordComponent") // The bytes pass through to Kafka without a copy.
public record RawRecord(
    byte @Nullable [] value,
    @Nullable String origin,
    @Nullable String fault,
    @Nullable String trail,
    @Nullable String columns) {
  public RawRecord(byte @Nullable [] value, @Nullable String origin, @Nullable String fault) {
    this(value, origin, fault, null, null);
  }

  public RawRecord(
      byte @Nullable [] value,
      @Nullable String origin,
      @Nullable String fault,
      @Nullable String trail) {
    this(value, origin, fault, trail, null);
  }

  public RawRecord named(@Nullable String names) {
    return new RawRecord(value, origin, fault, trail, names);
  }

  public static RawRecord of(byte @Nullable [] value) {
    return new RawRecord(value, null, null);
  }

  /** This record marked as rejected, keeping no more than the given number of its bytes. */
  public RawRecord marked(Rejection rejection, int keptBytes) {
    byte[] kept =
        value == null || value.length <= keptBytes ? value : Arrays.copyOf(value, keptBytes);
    return new RawRecord(kept, origin, rejection.asFault());
  }

  public RawRecord marked(Rejection rejection) {
    return marked(rejection, Limits.RECORD_BYTES);
  }
}
