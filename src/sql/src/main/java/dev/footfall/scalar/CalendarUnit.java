package dev.footfall.scalar;

import dev.footfall.value.ValueType;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.time.temporal.TemporalAdjusters;

/**
 * The units of FLOOR, CEIL and TIMESTAMPDIFF. As in Flink, a week starts on Sunday, a decade in a
 * year that ends in 0, and a century in a year that ends in 1.
 */
public enum CalendarUnit {
  MILLISECOND(ChronoUnit.MILLIS, 1),
  SECOND(ChronoUnit.SECONDS, 1),
  MINUTE(ChronoUnit.MINUTES, 1),
  HOUR(ChronoUnit.HOURS, 1),
  DAY(ChronoUnit.DAYS, 1),
  WEEK(ChronoUnit.WEEKS, 1),
  MONTH(ChronoUnit.MONTHS, 1),
  QUARTER(ChronoUnit.MONTHS, 3),
  YEAR(ChronoUnit.MONTHS, 12),
  DECADE(ChronoUnit.MONTHS, 120),
  CENTURY(ChronoUnit.MONTHS, 1_200),
  MILLENNIUM(ChronoUnit.MONTHS, 12_000);

  private final ChronoUnit base;
  private final int count;

  CalendarUnit(ChronoUnit base, int count) {
    this.base = base;
    this.count = count;
  }

  public boolean countsMonths() {
    return base == ChronoUnit.MONTHS;
  }

  /** The unit's usual length. */
  public long millis() {
    return base.getDuration().toMillis() * count;
  }

  /** FLOOR of a DATE, a TIMESTAMP or a TIMESTAMP_LTZ. */
  public Operation floor(ZoneId zone) {
    return arguments ->
        arguments[0] instanceof Instant instant
            ? floor(instant, zone)
            : like(arguments[0], floor(LocalTimes.of(arguments[0], zone)));
  }

  private Instant floor(Instant instant, ZoneId zone) {
    // Within a day, the instant's own offset tells apart the two passes of a repeated hour.
    return base.isTimeBased()
        ? instant.atZone(zone).truncatedTo(base).toInstant()
        : floor(LocalDateTime.ofInstant(instant, zone)).atZone(zone).toInstant();
  }

  private LocalDateTime floor(LocalDateTime time) {
    if (countsMonths()) {
      int first = compareTo(CENTURY) < 0 ? 0 : 12;
      int months = time.getYear() * 12 + time.getMonthValue() - 1;
      months -= Math.floorMod(months - first, count);
      return LocalDateTime.of(Math.floorDiv(months, 12), Math.floorMod(months, 12) + 1, 1, 0, 0);
    }
    return this == WEEK
        ? time.truncatedTo(ChronoUnit.DAYS).with(TemporalAdjusters.previousOrSame(DayOfWeek.SUNDAY))
        : time.truncatedTo(base);
  }

  /** CEIL of a DATE, a TIMESTAMP or a TIMESTAMP_LTZ. */
  public Operation ceil(ZoneId zone) {
    return arguments ->
        arguments[0] instanceof Instant instant
            ? ceil(instant, zone)
            : like(arguments[0], ceil(LocalTimes.of(arguments[0], zone)));
  }

  private Instant ceil(Instant instant, ZoneId zone) {
    if (floor(instant, zone).equals(instant)) {
      return instant;
    }
    ZoneOffset offset = zone.getRules().getOffset(instant);
    LocalDateTime next = floor(LocalDateTime.ofInstant(instant, offset)).plus(count, base);
    // If the clocks go back by whole units at this point, the next unit is a repeated one.
    Instant unchanged = next.toInstant(offset);
    return base.isTimeBased() && floor(unchanged, zone).equals(unchanged)
        ? unchanged
        : next.atZone(zone).toInstant();
  }

  private LocalDateTime ceil(LocalDateTime time) {
    LocalDateTime floor = floor(time);
    return floor.equals(time) ? time : floor.plus(count, base);
  }

  /**
   * TIMESTAMPDIFF, the number of whole units from one time to another, as an INT. Between two
   * instants, a day is 24 hours.
   */
  public Operation difference(ZoneId zone) {
    return arguments -> {
      boolean elapsed =
          !countsMonths() && arguments[0] instanceof Instant && arguments[1] instanceof Instant;
      LocalDateTime from = LocalTimes.of(arguments[0], elapsed ? ZoneOffset.UTC : zone);
      LocalDateTime to = LocalTimes.of(arguments[1], elapsed ? ZoneOffset.UTC : zone);
      long units = countsMonths() ? months(from, to) / count : base.between(from, to);
      return Narrowing.to(ValueType.INT, units);
    };
  }

  /** Unlike {@link ChronoUnit#MONTHS}, counts 31 January to 29 February as a month. */
  private static long months(LocalDateTime from, LocalDateTime to) {
    if (from.isAfter(to)) {
      return -months(to, from);
    }
    long months = ChronoUnit.MONTHS.between(from, to);
    return from.plusMonths(months + 1).isAfter(to) ? months : months + 1;
  }

  private static Object like(Object original, LocalDateTime time) {
    return original instanceof LocalDate ? time.toLocalDate() : time;
  }
}
