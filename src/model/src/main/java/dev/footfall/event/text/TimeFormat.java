package dev.footfall.event.text;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.temporal.Temporal;

/** Parses instants in one format, and throws {@code BadRecord} for any other text. */
public interface TimeFormat {
  /** Takes an epoch unit or a pattern, and throws IllegalArgumentException for anything else. */
  static TimeFormat named(String format, ZoneId zone) {
    return EpochUnit.named(format).orElseGet(() -> new PatternTimes(format, zone));
  }

  /** Returns an Instant, or a LocalDateTime if the text has no offset. */
  Temporal parse(String text);

  /** Returns the zone of times that have no offset. */
  ZoneId zone();

  default Instant read(String text) {
    Temporal time = parse(text);
    return time instanceof LocalDateTime local ? local.atZone(zone()).toInstant() : (Instant) time;
  }

  default Instant read(long number) {
    return read(Long.toString(number));
  }

  /** Returns the local time in the given zone. A time without an offset is returned as written. */
  default LocalDateTime local(String text, ZoneId clocks) {
    Temporal time = parse(text);
    return time instanceof Instant at ? LocalDateTime.ofInstant(at, clocks) : (LocalDateTime) time;
  }
}
