package dev.footfall.event;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * An undecoded record: its bytes, and what Footfall's own Kafka headers say about it. A resent dead
 * letter also carries its resend history, which lists its earlier rejections.
 *
 * @param value a JSON object or a CSV row, or null for a tombstone
 * @param origin {@code file:line}, if the record came from a file
 * @param fault why the record could not be read from that file, as {@code reason code: detail}
 * @param columns the field names of the CSV cells, one on each line, or null if the cells are in
 *     the declared order
 */
@SuppressWarnings("ArrayRecordComponent") // The bytes pass through to Kafka without a copy.
public record RawRecord(
    byte @Nullable [] value,
    @Nullable String origin,
    @Nullable String fault,
    @Nullable String resendHistory,
    @Nullable String columns) {
  public RawRecord(byte @Nullable [] value, @Nullable String origin, @Nullable String fault) {
    this(value, origin, fault, null, null);
  }

  public RawRecord(
      byte @Nullable [] value,
      @Nullable String origin,
      @Nullable String fault,
      @Nullable String resendHistory) {
    this(value, origin, fault, resendHistory, null);
  }

  public RawRecord withColumns(@Nullable String names) {
    return new RawRecord(value, origin, fault, resendHistory, names);
  }

  public static RawRecord of(byte @Nullable [] value) {
    return new RawRecord(value, null, null);
  }

  /** Returns this record marked as rejected, and truncated to at most the given number of bytes. */
  public RawRecord markedRejected(Rejection rejection, int keptBytes) {
    byte[] kept =
        value == null || value.length <= keptBytes ? value : Arrays.copyOf(value, keptBytes);
    return new RawRecord(kept, origin, rejection.asFault());
  }

  public RawRecord markedRejected(Rejection rejection) {
    return markedRejected(rejection, Limits.RECORD_BYTES);
  }
}
