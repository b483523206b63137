package dev.footfall.event;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/**
 * The stand-in for the user of an event that has none. Events are routed, stored and checked for
 * duplicates by user, so one shared stand-in would overload a task and a region.
 *
 * <p>A stand-in is eight white-space characters, each of which gives three bits of a hash. It can
 * never be a real user's id, because blank ids are not accepted. This is a stored format.
 */
public final class AnonymousUser {
  private static final String DIGITS = "\t\n\013\f\034\035\036\037";
  private static final int LENGTH = 8;
  private static final int BITS_PER_DIGIT = 3;

  private AnonymousUser() {}

  /**
   * Returns the stand-in for an event. All copies of the event get the same one, even a copy in an
   * export that has dropped the milliseconds.
   */
  public static String of(@Nullable String eventId, long time) {
    CRC32 hash = new CRC32();
    hash.update((eventId == null ? Long.toString(time / 1_000) : eventId).getBytes(UTF_8));
    char[] user = new char[LENGTH];
    for (int i = 0; i < LENGTH; i++) {
      user[i] = DIGITS.charAt((int) ((hash.getValue() >> (BITS_PER_DIGIT * i)) % DIGITS.length()));
    }
    return new String(user);
  }

  /** Whether an event's user is a stand-in. */
  public static boolean is(String user) {
    return user.isBlank();
  }
}
