package dev.footfall.scalar;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.IsoFields;

/** The fields of EXTRACT, with Flink's meanings. */
public enum CalendarField {
  NANOSECOND(999_999_999),
  MICROSECOND(999_999),
  MILLISECOND(999),
  SECOND(59),
  MINUTE(59),
  HOUR(23),
  DAY(31),
  DOW(7),
  ISODOW(7),
  DOY(366),
  WEEK(53),
  MONTH(12),
  QUARTER(4),
  YEAR(9_999),
  ISOYEAR(9_999),
  DECADE(999),
  CENTURY(100),
  MILLENNIUM(10),
  EPOCH(253_402_300_799L);

  private final long largest;

  CalendarField(long largest) {
    this.largest = largest;
  }

  /** The largest magnitude that the field has in the years that SQL allows, 0 to 9999. */
  public long largest() {
    return largest;
  }

  /** EXTRACT from a DATE, a TIMESTAMP or a TIMESTAMP_LTZ, as a BIGINT. */
  public Operation extract(ZoneId zone) {
    return arguments ->
        this == EPOCH && arguments[0] instanceof Instant instant
            ? instant.getEpochSecond()
            : of(LocalTimes.of(arguments[0], zone));
  }

  private long of(LocalDateTime time) {
    return switch (this) {
      case NANOSECOND -> time.getNano();
      case MICROSECOND -> time.getNano() / 1_000;
      case MILLISECOND -> time.getNano() / 1_000_000;
      case SECOND -> time.getSecond();
      case MINUTE -> time.getMinute();
      case HOUR -> time.getHour();
      case DAY -> time.getDayOfMonth();
      case DOW -> time.getDayOfWeek().getValue() % 7 + 1;
      case ISODOW -> time.getDayOfWeek().getValue();
      case DOY -> time.getDayOfYear();
      case WEEK -> time.get(IsoFields.WEEK_OF_WEEK_BASED_YEAR);
      case MONTH -> time.getMonthValue();
      case QUARTER -> (time.getMonthValue() + 2) / 3;
      case YEAR -> time.getYear();
      case ISOYEAR -> time.get(IsoFields.WEEK_BASED_YEAR);
      case DECADE -> time.getYear() / 10;
      case CENTURY -> (time.getYear() + 99) / 100;
      case MILLENNIUM -> (time.getYear() + 999) / 1_000;
      case EPOCH -> time.toEpochSecond(ZoneOffset.UTC);
    };
  }
}
