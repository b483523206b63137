package dev.footfall.scalar;

import dev.footfall.value.ValueType;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;

/** Converts between the time types, by way of the time that a local clock shows. */
public final class LocalTimes {
  private static final int NANO_DIGITS = 9;

  private LocalTimes() {}

  /** CAST to a DATE, a TIME or a TIMESTAMP. As in Flink, any TIME keeps the milliseconds. */
  public static Operation cast(ValueType type, ZoneId zone) {
    int step = (int) Math.pow(10, NANO_DIGITS - type.precision());
    return arguments -> {
      LocalDateTime time = of(arguments[0], zone);
      return switch (type.kind()) {
        case DATE -> time.toLocalDate();
        case TIME -> time.toLocalTime().truncatedTo(ChronoUnit.MILLIS);
        default -> time.minusNanos(time.get(ChronoField.NANO_OF_SECOND) % step);
      };
    };
  }

  /**
   * Gives the instant at which the clock shows the first argument. If it does so twice, the offset
   * of the second argument, an instant, decides.
   */
  public static Operation toInstant(ZoneId zone) {
    return arguments ->
        ZonedDateTime.ofLocal(
                (LocalDateTime) arguments[0],
                zone,
                zone.getRules().getOffset((Instant) arguments[1]))
            .toInstant();
  }

  static LocalDateTime of(Object time, ZoneId zone) {
    if (time instanceof Instant instant) {
      return LocalDateTime.ofInstant(instant, zone);
    }
    return time instanceof LocalDate date ? date.atStartOfDay() : (LocalDateTime) time;
  }
}
