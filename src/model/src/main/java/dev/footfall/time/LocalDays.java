package dev.footfall.time;

import java.time.LocalDate;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/**
 * The step of one day, which follows a zone's calendar. Its intervals are numbered as epoch days.
 * Each event needs several midnights, so they are cached. The cache has no lock, because a race
 * only repeats work.
 */
final class LocalDays implements Step {
  private static final long serialVersionUID = 1L;
  private static final int CACHED = 1024;

  private record Midnight(long day, long instant) {}

  private final ZoneId zone;
  private transient @Nullable Midnight @Nullable [] cache;

  LocalDays(ZoneId zone) {
    this.zone = zone;
  }

  @Override
  public long millis() {
    return Durations.DAY;
  }

  @Override
  public long interval(long instant) {
    long day = Math.floorDiv(instant, Durations.DAY) + 1;
    while (start(day) > instant) {
      day--;
    }
    return day;
  }

  @Override
  public long start(long day) {
    @Nullable Midnight[] midnights = cache;
    if (midnights == null) {
      midnights = new Midnight[CACHED];
      cache = midnights;
    }
    int index = (int) (day & (CACHED - 1));
    Midnight midnight = midnights[index];
    if (midnight == null || midnight.day() != day) {
      long instant = LocalDate.ofEpochDay(day).atStartOfDay(zone).toEpochSecond() * 1000;
      midnight = new Midnight(day, instant);
      midnights[index] = midnight;
    }
    return midnight.instant();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof LocalDays days && zone.equals(days.zone);
  }

  @Override
  public int hashCode() {
    return zone.hashCode();
  }
}
