package dev.footfall.event;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;

/** The limits beyond which a record is rejected. */
public final class Limits {
  /**
   * The size of a record. It leaves room for a dead letter's headers within Kafka's default 1 MiB.
   */
  public static final int RECORD_BYTES = 1_000_000;

  /** The depth of JSON objects and arrays, including the record itself. */
  public static final int NESTING = 64;

  /**
   * The UTF-8 length of a user, an event type, an event id or one column of a view's key. Fifteen
   * such values fit in HBase's 32,767-byte row key, even if every byte needs escaping.
   */
  public static final int KEY_BYTES = 1024;

  /** The number of characters in a number. */
  public static final int NUMBER_LENGTH = 1000;

  /** The events that one record may hold. */
  public static final int EVENTS_IN_RECORD = 10_000;

  /** The size of a record's shared fields, when they are counted once for each of its events. */
  public static final int REPEATED_BYTES = 16_000_000;

  /** The rows that one event may have in one branch of a view, after UNNEST. */
  public static final int UNNESTED_ROWS = 100_000;

  /** How far an event's time may be ahead of its arrival. */
  public static final long FUTURE_MILLIS = 5 * 60_000L;

  public static final Rejection OVERSIZED =
      new Rejection(Reason.TOO_LARGE, "the record is longer than " + RECORD_BYTES + " bytes");

  private static final int MAX_BYTES_PER_CHAR = 3;

  private Limits() {}

  /** Whether each column of a key fits. */
  public static boolean fitsKeys(List<String> columns) {
    for (String column : columns) {
      if (!fitsKey(column)) {
        return false;
      }
    }
    return true;
  }

  public static boolean fitsKey(String text) {
    return text.length() <= KEY_BYTES / MAX_BYTES_PER_CHAR
        || text.getBytes(UTF_8).length <= KEY_BYTES;
  }
}
