package dev.footfall.event.text;

import dev.footfall.event.BadRecord;
import dev.footfall.event.Excerpt;
import java.time.Instant;
import java.time.ZoneId;
import java.time.temporal.Temporal;

/**
 * Parses a keyed table's {@code version_time}. Unlike other times, it cannot be a computed column,
 * and it is often 0 for a row that has always been there.
 */
public record VersionTimes(OtherTimes others) implements TimeFormat {
  @Override
  public ZoneId zone() {
    return others.zone();
  }

  @Override
  public Temporal parse(String text) {
    try {
      return text.equals("0") ? Instant.EPOCH : others.parse(text);
    } catch (BadRecord e) {
      throw new BadRecord(
          e.rejection().reason(),
          "%s is not clearly epoch seconds, epoch milliseconds or ISO 8601; state any other pattern with '%s'"
              .formatted(Excerpt.quoted(text), EventOptions.TIME_FORMAT));
    }
  }
}
