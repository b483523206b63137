package dev.footfall.event.text;

import dev.footfall.FootfallException;
import dev.footfall.event.BadRecord;
import dev.footfall.event.Excerpt;
import java.time.Instant;
import java.time.ZoneId;

/** Parses the instants that users type, in the formats that events may use without an option. */
public final class Instants {
  private static final long YEAR_3000 = Instant.parse("3000-01-01T00:00:00Z").toEpochMilli();

  private Instants() {}

  /**
   * Returns the instant in epoch milliseconds.
   *
   * @param what says in an error message where the text came from, such as {@code --as-of}
   */
  public static long parse(String text, ZoneId zone, String what) {
    try {
      Instant instant = new DefaultTimes(zone).read(text.strip());
      if (instant.getEpochSecond() >= 0 && instant.getEpochSecond() < YEAR_3000 / 1000) {
        return instant.toEpochMilli();
      }
      throw new FootfallException(what + ": " + instant + " is not between 1970 and 3000.");
    } catch (BadRecord e) {
      throw new FootfallException(
          what + ": " + Excerpt.quoted(text) + " is not a time such as 2024-03-10T08:00:00+08:00.",
          e);
    }
  }
}
