package dev.footfall.init;

import dev.footfall.FootfallException;
import dev.footfall.event.BadRecord;
import dev.footfall.event.text.DefaultTimes;
import dev.footfall.event.text.PatternSuggestion;
import dev.footfall.event.text.TimeFormat;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * A way to read the values of a field as times.
 *
 * @param format the value of {@code event-time.format}, or null for the forms that need none
 */
record TimeReading(@Nullable String format, TimeFormat parser) {
  private static final int TRIED_VALUES = 50;
  private static final int MOST_SECTIONS = 4;
  private static final Instant EARLIEST = Instant.parse("1973-03-04T00:00:00Z");
  private static final Instant LATEST = Instant.parse("2100-01-01T00:00:00Z");

  private static final List<String> FOR_DIGITS =
      List.of("epoch-micros", "epoch-nanos", "yyyyMMddHHmmss", "yyyyMMddHHmm", "yyyyMMdd");

  private static final Pattern DAY_FIRST = Pattern.compile("d([-/.])M(?=\\1y)");
  private static final Pattern MONTH_FIRST = Pattern.compile("M([-/.])d(?=\\1y)");

  /** A pattern quotes any word that it does not know, and such a word may be personal. */
  private static final Pattern QUOTED_WORD = Pattern.compile(".*'(?!Uhr')\\p{L}{3,}'.*");

  static TimeReading of(@Nullable String format, ZoneId zone) {
    try {
      return new TimeReading(
          format, format == null ? new DefaultTimes(zone) : TimeFormat.named(format, zone));
    } catch (IllegalArgumentException e) {
      throw new FootfallException(
          ("--time-format: %s. Use a pattern such as 'd/M/yyyy H:mm:ss', or epoch-seconds,"
                  + " epoch-millis, epoch-micros or epoch-nanos.")
              .formatted(e.getMessage()),
          e);
    }
  }

  /** Returns the reading that suits the most values, if it suits at least half of them. */
  static Optional<TimeReading> best(List<String> texts, ZoneId zone) {
    TimeReading best = null;
    long most = (texts.size() - 1L) / 2;
    List<String> tried = tried(texts);
    for (TimeReading reading : candidates(tried, zone)) {
      long count = most == texts.size() || reading.count(tried) == 0 ? 0 : reading.count(texts);
      if (count > most) {
        best = reading;
        most = count;
      }
    }
    return Optional.ofNullable(best);
  }

  /** Returns a few of the values, for a quick look at a field. */
  static List<String> few(List<String> texts) {
    return Budget.spread(texts, TRIED_VALUES);
  }

  /** Whether most values follow a pattern, even if their zone is ambiguous. */
  static boolean followPattern(List<String> texts, ZoneId zone) {
    return 2 * texts.stream().filter(text -> !patterns(text, zone).isEmpty()).count()
        > texts.size();
  }

  /** Returns a value with 9 for each digit and a for each letter, to show its form. */
  static String form(String text) {
    return StringUtils.abbreviate(text, 40)
        .replaceAll("\\p{N}", "9")
        .replaceAll("[^9\\p{Punct} ]", "a");
  }

  /** Returns the reading with the month before the day, if it suits the values just as well. */
  Optional<TimeReading> rival(List<String> texts) {
    return Optional.ofNullable(format)
        .filter(own -> DAY_FIRST.matcher(own).find())
        .map(own -> of(DAY_FIRST.matcher(own).replaceAll("M$1d"), parser.zone()))
        .filter(other -> other.count(texts) == count(texts));
  }

  Stream<Instant> instants(List<String> texts) {
    return texts.stream().flatMap(text -> read(text).stream());
  }

  /** Whether a value has no offset, so that the file's time zone matters. */
  boolean isLocal(List<String> texts) {
    return texts.stream()
        .anyMatch(text -> read(text).isPresent() && parser.parse(text) instanceof LocalDateTime);
  }

  boolean isDateOnly(List<String> texts) {
    return isLocal(texts)
        && instants(texts)
            .allMatch(time -> LocalTime.ofInstant(time, parser.zone()).equals(LocalTime.MIDNIGHT));
  }

  private long count(List<String> texts) {
    return instants(texts).filter(time -> time.isAfter(EARLIEST) && time.isBefore(LATEST)).count();
  }

  private Optional<Instant> read(String text) {
    try {
      return Optional.of(parser.read(text));
    } catch (BadRecord | DateTimeException notATime) {
      return Optional.empty();
    }
  }

  /**
   * Adds one value of each form to a few of the values, because a rare form needs a pattern too.
   */
  private static List<String> tried(List<String> texts) {
    Map<String, String> byForm = new LinkedHashMap<>();
    texts.forEach(text -> byForm.putIfAbsent(form(text).replaceAll("9+", "9"), text));
    return Stream.concat(few(texts).stream(), byForm.values().stream().limit(TRIED_VALUES))
        .toList();
  }

  /** Lists the readings to try, the simplest first, and the day before the month. */
  private static List<TimeReading> candidates(List<String> texts, ZoneId zone) {
    List<String> patterns =
        texts.stream()
            .flatMap(text -> patterns(text, zone).stream())
            .distinct()
            .sorted(Comparator.comparing(pattern -> MONTH_FIRST.matcher(pattern).find()))
            .toList();
    List<String> formats = new ArrayList<>(FOR_DIGITS);
    formats.addAll(patterns);
    for (Pattern otherOrder : List.of(MONTH_FIRST, DAY_FIRST)) {
      // A shorter section would take the start of a longer value.
      List<String> sections =
          patterns.stream()
              .filter(pattern -> !otherOrder.matcher(pattern).find())
              .sorted(Comparator.comparingInt(String::length).reversed())
              .toList();
      if (sections.size() > 1 && sections.size() <= MOST_SECTIONS) {
        formats.add("[" + String.join("][", sections) + "]");
      }
    }
    List<TimeReading> readings = new ArrayList<>(List.of(of(null, zone)));
    for (String format : formats) {
      try {
        readings.add(new TimeReading(format, TimeFormat.named(format, zone)));
      } catch (IllegalArgumentException ignored) {
        // The sections cannot be told apart, so they are tried only one by one.
      }
    }
    return readings;
  }

  private static List<String> patterns(String text, ZoneId zone) {
    return PatternSuggestion.of(text, zone).stream()
        .filter(pattern -> !QUOTED_WORD.matcher(pattern).matches())
        .toList();
  }
}
