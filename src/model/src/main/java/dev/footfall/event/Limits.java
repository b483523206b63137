package dev.footfall.event;

import static java.nio.charset.StandardCharsets.UTF_8;

/** The sizes past which a record is rejected. */
public final class Limits {
  /** Leaves room for a dead letter's headers under Kafka's default limit of 1 MiB. */
  public static final int RECORD_BYTES = 1_000_000;

  /** Levels of JSON objects and arrays, the record itself included. */
  public static final int NESTING = 64;

  /**
   * UTF-8 bytes of a user, an event type, an event id or one column of a view's key. Fifteen of
   * them fit HBase's 32,767-byte row key even if every byte needs escaping.
   */
  public static final int KEY_BYTES = 1024;

  /** Characters of a number. */
  public static final int NUMBER_LENGTH = 1000;

  /** How far an event's time may lie after its arrival. */
  public static final long FUTURE_MILLIS = 5 * 60_000L;

  public static final Rejection OVERSIZED =
      new Rejection(Reason.TOO_LARGE, "the record is longer than " + RECORD_BYTES + " bytes");

  private static final int MOST_BYTES_PER_CHAR = 3;

  private Limits() {}

  public static boolean fitsKey(String text) {
    return text.length() <= KEY_BYTES / MOST_BYTES_PER_CHAR
        || text.getBytes(UTF_8).length <= KEY_BYTES;
  }
}
