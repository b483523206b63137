package dev.footfall.store;

import dev.footfall.event.Event;
import org.jspecify.annotations.Nullable;

/**
 * An event's row key: salt, user, separator, descending time, then {@code i} and the event's id, or
 * {@code p}, the partition and the descending offset.
 */
record EventKey(String user, long time, @Nullable String id) {
  private static final char BY_ID = 'i';
  private static final char BY_POSITION = 'p';

  static byte[] row(Event event) {
    KeyBuilder row = ofUser(event.user()).descending(event.time());
    String id = event.id();
    if (id != null) {
      return row.int8(BY_ID).text(id).build();
    }
    row.int8(BY_POSITION).int32(event.position().partition());
    return row.descending(event.firstOffset()).build();
  }

  static EventKey parse(byte[] row) {
    KeyParser parser = new KeyParser(row, Salt.DIGITS);
    String user = parser.text();
    long time = parser.descending();
    return new EventKey(user, time, parser.int8() == BY_ID ? parser.text() : null);
  }

  boolean sharesInstant(EventKey other) {
    return time == other.time && user.equals(other.user);
  }

  static KeyRange range(String user) {
    return KeyRange.startingWith(ofUser(user).build());
  }

  /** The user's events with {@code from <= time < to}. */
  static KeyRange range(String user, long from, long to) {
    return new KeyRange(justAfter(user, to), justAfter(user, from));
  }

  /** A key past those of the user's events at this time, and before those of older events. */
  private static byte[] justAfter(String user, long time) {
    return ofUser(user).descending(time).int8(0xff).build();
  }

  private static KeyBuilder ofUser(String user) {
    return new KeyBuilder().ascii(Salt.of(user)).text(user).separator();
  }
}
