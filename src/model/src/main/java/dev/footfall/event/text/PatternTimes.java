package dev.footfall.event.text;

import dev.footfall.event.BadRecord;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.Temporal;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.MatchResult;

/** Parses times that follow a {@link DateTimeFormatter} pattern, with English names. */
final class PatternTimes implements TimeFormat {
  private final String pattern;
  private final ZoneId zone;
  private final DateTimeFormatter formatter;
  private final boolean abbreviatesZone;

  /** Throws IllegalArgumentException for a pattern that cannot give an instant. */
  PatternTimes(String pattern, ZoneId zone) {
    this.pattern = pattern;
    this.zone = zone;
    this.abbreviatesZone =
        pattern.replaceAll("'[^']*'", "").matches("(?s).*((?<!z)z{1,3}(?!z)|(?<!v)v(?!v)).*");
    // Strict resolving rejects 30 February, but it needs an era to read 'yyyy'.
    this.formatter =
        new DateTimeFormatterBuilder()
            .parseCaseInsensitive()
            .appendPattern(pattern)
            .parseDefaulting(ChronoField.ERA, 1)
            .toFormatter(Locale.ENGLISH)
            .withResolverStyle(ResolverStyle.STRICT);
    try {
      resolve(
          formatter.parse(formatter.format(ZonedDateTime.of(2024, 11, 23, 15, 47, 9, 0, zone))));
    } catch (DateTimeException e) {
      throw new IllegalArgumentException(e.getMessage(), e);
    }
  }

  @Override
  public ZoneId zone() {
    return zone;
  }

  @Override
  public Temporal parse(String text) {
    try {
      TemporalAccessor parsed = formatter.parse(text);
      Optional<MatchResult> abbreviation =
          abbreviatesZone && parsed.query(TemporalQueries.offset()) == null
              ? ZoneAbbreviations.find(text)
              : Optional.empty();
      return abbreviation.isPresent()
          ? ZoneAbbreviations.resolve(local(parsed), abbreviation.get().group(), zone, text)
          : resolve(parsed);
    } catch (DateTimeException e) {
      throw BadRecord.wrongType(
          text, "does not follow '" + EventOptions.TIME_FORMAT + "' = '" + pattern + "'");
    }
  }

  /** Whether the text follows the pattern, even if its zone is ambiguous. */
  boolean fits(String text) {
    try {
      resolve(formatter.parse(text));
      return true;
    } catch (DateTimeException e) {
      return false;
    }
  }

  /** Returns an Instant if the text had a zone or an offset, and otherwise a LocalDateTime. */
  static Temporal resolve(TemporalAccessor parsed) {
    LocalDateTime local = local(parsed);
    ZoneId offset = parsed.query(TemporalQueries.offset());
    ZoneId stated = offset != null ? offset : parsed.query(TemporalQueries.zoneId());
    return stated == null ? local : local.atZone(stated).toInstant();
  }

  private static LocalDateTime local(TemporalAccessor parsed) {
    LocalDate date = parsed.query(TemporalQueries.localDate());
    LocalTime time = parsed.query(TemporalQueries.localTime());
    if (date == null) {
      throw new DateTimeException("it does not give a year, a month and a day");
    } else if (time == null
        && (parsed.isSupported(ChronoField.HOUR_OF_AMPM)
            || parsed.isSupported(ChronoField.MINUTE_OF_HOUR))) {
      throw new DateTimeException("it does not give the hour of the day");
    }
    return time == null ? date.atStartOfDay() : date.atTime(time);
  }
}
