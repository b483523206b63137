package dev.footfall.event;

import java.time.Instant;

/** One way of writing instants. Both methods throw {@link BadRecord} for anything else. */
interface TimeSpelling {
  Instant read(String text);

  default Instant read(long number) {
    return read(Long.toString(number));
  }
}
