package dev.footfall.event;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * An undecoded record: its bytes, and what Footfall's own Kafka headers say about it. A resent dead
 * letter also carries its resend history, which lists its earlier rejections.
 *
 * @param value the record in the table's format, or null for a tombstone
 * @param origin {@code file:line}, if the record came from a file
 * @param fault why the record could not be read from that file, as {@code reason code: detail}
 * @param columns the field names of the CSV cells, one on each line, or null if the cells are in
 *     the declared order
 * @param textRow whether the value is a row as a file or a test gives it. A text row is JSON or CSV
 *     even if the table's format is binary, and holds each metadata column as a field of the
 *     column's name.
 */
@SuppressWarnings("ArrayRecordComponent") // The bytes pass through to Kafka without a copy.
public record RawRecord(
    byte @Nullable [] value,
    @Nullable String origin,
    @Nullable String fault,
    @Nullable String resendHistory,
    @Nullable String columns,
    boolean textRow,
    Envelope envelope) {
  private static final String IN_KAFKA = "partition ";

  public RawRecord(byte @Nullable [] value, @Nullable String origin, @Nullable String fault) {
    this(value, origin, fault, null);
  }

  public RawRecord(
      byte @Nullable [] value,
      @Nullable String origin,
      @Nullable String fault,
      @Nullable String resendHistory) {
    this(value, origin, fault, resendHistory, null, false, Envelope.NONE);
  }

  /** Returns a record whose value is in the table's own format. */
  public static RawRecord of(byte @Nullable [] value) {
    return new RawRecord(value, null, null);
  }

  /** Returns a {@link #textRow}: a CSV row if the table's format is CSV, and otherwise JSON. */
  public static RawRecord ofText(String row) {
    return of(row.getBytes(UTF_8)).asTextRow();
  }

  /** Describes where a record is in Kafka. A resent copy has this as its origin. */
  public static String originAt(Position position) {
    return IN_KAFKA + position.partition() + ", offset " + position.offset();
  }

  /** Whether the record was read from a file, even if it has passed through Kafka since. */
  public boolean isFromFile() {
    return origin != null && !(resendHistory != null && origin.startsWith(IN_KAFKA));
  }

  public RawRecord withColumns(@Nullable String names) {
    return new RawRecord(value, origin, fault, resendHistory, names, textRow, envelope);
  }

  public RawRecord withEnvelope(Envelope other) {
    return new RawRecord(value, origin, fault, resendHistory, columns, textRow, other);
  }

  public RawRecord asTextRow() {
    return new RawRecord(value, origin, fault, resendHistory, columns, true, envelope);
  }

  /** Returns this record marked as rejected, and truncated to at most the given number of bytes. */
  public RawRecord markedRejected(Rejection rejection, int keptBytes) {
    byte[] kept =
        value == null || value.length <= keptBytes ? value : Arrays.copyOf(value, keptBytes);
    return new RawRecord(kept, origin, rejection.asFault(), null, null, textRow, Envelope.NONE);
  }

  public RawRecord markedRejected(Rejection rejection) {
    return markedRejected(rejection, Limits.RECORD_BYTES);
  }
}
