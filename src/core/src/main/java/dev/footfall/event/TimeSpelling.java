package dev.footfall.event;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;

/** One way of writing instants. Every method throws {@link BadRecord} for anything else. */
interface TimeSpelling {
  Instant read(String text);

  default Instant read(long number) {
    return read(Long.toString(number));
  }

  /** The time on the zone's clocks. */
  default LocalDateTime local(String text, ZoneId zone) {
    return LocalDateTime.ofInstant(read(text), zone);
  }
}
