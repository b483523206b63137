package dev.footfall.store.event;

import dev.footfall.event.Event;
import dev.footfall.store.hbase.KeyBuilder;
import dev.footfall.store.hbase.KeyParser;
import dev.footfall.store.hbase.KeyRange;
import dev.footfall.store.hbase.Salt;
import dev.footfall.store.meta.StoredStream;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * The row key of a stored event. It starts with the salt, the user, a separator, the descending
 * time, {@code s}, and the descending stream number. It ends in one of three ways:
 *
 * <ul>
 *   <li>{@code i} and the event's id;
 *   <li>{@code p} and the position (partition and descending offset), if the event has no id;
 *   <li>{@code b}, the id, a separator and the position, if ids may repeat.
 * </ul>
 *
 * <p>The position of any event but a record's first ends in the event's index.
 *
 * <p>A key of layout 1 has no {@code s} and no stream number.
 */
public record EventKey(String user, long time, int stream, @Nullable String id) {

  private static final char IN_STREAM = 's';
  private static final char BY_ID = 'i';
  private static final char BY_POSITION = 'p';
  private static final char BY_BOTH = 'b';

  public static byte[] row(Event event, StoredStream stream) {
    int number = StoredStream.MAX_ID - stream.id();
    KeyBuilder row =
        ofUser(event.user())
            .descending(event.time())
            .int8(IN_STREAM)
            .int8(number >> Byte.SIZE)
            .int8(number);
    String id = event.id();
    if (id == null) {
      row.int8(BY_POSITION);
    } else if (stream.dropsDuplicates()) {
      return row.int8(BY_ID).text(id).build();
    } else {
      row.int8(BY_BOTH).text(id).separator();
    }
    row.int32(event.position().partition()).descending(event.firstOffset());
    return (event.position().index() == 0 ? row : row.int32(event.position().index())).build();
  }

  static EventKey parse(byte[] row) {
    KeyParser parser = new KeyParser(row, Salt.DIGITS);
    String user = parser.text();
    long time = parser.descending();
    int stream = StoredStream.LAYOUT_1;
    byte tag = parser.int8();
    if (tag == IN_STREAM) {
      stream =
          StoredStream.MAX_ID
              - (Byte.toUnsignedInt(parser.int8()) << Byte.SIZE
                  | Byte.toUnsignedInt(parser.int8()));
      tag = parser.int8();
    }
    return new EventKey(user, time, stream, tag == BY_POSITION ? null : parser.text());
  }

  /** Parses only the time of a row key. This is on the per-event path of a backfill. */
  public static long time(byte[] row) {
    int at = Salt.DIGITS;
    while (row[at] != 0 || row[at + 1] != KeyBuilder.END_OF_TEXT) {
      at++;
    }
    return Long.MAX_VALUE - Bytes.toLong(row, at + 2);
  }

  public static KeyRange range(String user) {
    return KeyRange.startingWith(ofUser(user).build());
  }

  /** The user's events with {@code from <= time < to}. */
  public static KeyRange range(String user, long from, long to) {
    return new KeyRange(justAfter(user, to), justAfter(user, from));
  }

  /** Returns a key that sorts before the user's events at this time, and after all newer events. */
  public static byte[] justBefore(String user, long time) {
    return ofUser(user).descending(time).build();
  }

  /** Returns a key that sorts after the user's events at this time, and before all older events. */
  private static byte[] justAfter(String user, long time) {
    return ofUser(user).descending(time).int8(0xff).build();
  }

  private static KeyBuilder ofUser(String user) {
    return new KeyBuilder().ascii(Salt.of(user)).text(user).separator();
  }
}
