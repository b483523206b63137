package dev.footfall.event.text;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.temporal.Temporal;

/** One way of writing instants. Reading anything else throws {@code BadRecord}. */
public interface TimeFormat {
  /** An Instant, or a LocalDateTime if the text gives no offset. */
  Temporal parse(String text);

  /** The zone of times that give no offset. */
  ZoneId zone();

  default Instant read(String text) {
    Temporal time = parse(text);
    return time instanceof LocalDateTime local ? local.atZone(zone()).toInstant() : (Instant) time;
  }

  default Instant read(long number) {
    return read(Long.toString(number));
  }

  /** The time on some zone's clocks. One written without an offset is taken as it stands. */
  default LocalDateTime local(String text, ZoneId clocks) {
    Temporal time = parse(text);
    return time instanceof Instant at ? LocalDateTime.ofInstant(at, clocks) : (LocalDateTime) time;
  }
}
