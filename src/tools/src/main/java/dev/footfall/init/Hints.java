package dev.footfall.init;

import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/**
 * What the user has said about the events, so that it need not be guessed.
 *
 * @param user the field that holds the user, as are {@code type} and {@code time} for theirs
 * @param zone the zone of times that have no offset
 */
public record Hints(
    @Nullable String user,
    @Nullable String type,
    @Nullable String time,
    @Nullable String timeFormat,
    @Nullable ZoneId zone) {

  ZoneId zoneOrUtc() {
    return zone == null ? ZoneId.of("UTC") : zone;
  }
}
