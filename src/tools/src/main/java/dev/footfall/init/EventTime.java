package dev.footfall.init;

import com.fasterxml.jackson.databind.JsonNode;
import dev.footfall.FootfallException;
import dev.footfall.sql.Quoting;
import dev.footfall.value.ValueType;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/**
 * The field that holds the event time, and how to read it.
 *
 * @param notes what the user should check about the reading
 */
record EventTime(Field field, TimeReading reading, List<String> notes) {
  // A number with no telling name is taken for a time only in these years. Ids are numbers too.
  private static final Instant EARLIEST_UNNAMED = Instant.parse("2001-01-01T00:00:00Z");
  private static final Instant LATEST_UNNAMED = Instant.parse("2040-01-01T00:00:00Z");

  /** Words and small numbers, which are not worth trying. */
  private static final Pattern NO_TIME = Pattern.compile("\\D*|-?\\d{0,7}(\\.\\d+)?");

  /** Returns the fields that may hold the time, the likeliest first. */
  static List<Field> candidates(List<Field> fields, int records, Hints hints) {
    List<Candidate> found = new ArrayList<>();
    for (Field field : fields) {
      if (field.isScalar() && 2 * field.texts().size() >= records) {
        candidate(field, hints).ifPresent(found::add);
      }
    }
    return found.stream()
        .sorted(
            Comparator.comparing((Candidate it) -> Vocabulary.OTHER_TIME.fits(it.field()))
                .thenComparing(Candidate::dateOnly)
                .thenComparingLong(Candidate::doubt)
                .thenComparingInt(it -> -it.field().texts().size())
                .thenComparingInt(it -> Vocabulary.TIME.rank(it.field().words()))
                .thenComparingInt(it -> StringUtils.countMatches(it.field().source(), '.')))
        .map(Candidate::field)
        .toList();
  }

  /**
   * A field that may hold the time.
   *
   * @param doubt 0 if the name or the text says that the values are times. Otherwise it grows with
   *     their span, because ids that pass for epoch times are spread over years.
   */
  private record Candidate(Field field, boolean dateOnly, long doubt) {}

  private static Optional<Candidate> candidate(Field field, Hints hints) {
    ZoneId zone = hints.zoneOrUtc();
    List<String> texts = TimeReading.few(field.texts());
    boolean named = Vocabulary.TIME.fits(field);
    if (texts.isEmpty()) {
      return declaredCandidate(field, named);
    } else if (hints.timeFormat() == null && field.isMostly(NO_TIME)) {
      return Optional.empty();
    }
    Optional<TimeReading> found =
        hints.timeFormat() == null
            ? TimeReading.best(texts, zone)
            : Optional.of(TimeReading.of(hints.timeFormat(), zone))
                .filter(stated -> 2 * stated.instants(texts).count() >= texts.size());
    if (found.isEmpty()) {
      return Optional.of(new Candidate(field, false, 0))
          .filter(unused -> hints.timeFormat() == null && TimeReading.followPattern(texts, zone));
    }
    TimeReading reading = found.get();
    Candidate plain = new Candidate(field, reading.isDateOnly(texts), 0);
    if (named || texts.stream().noneMatch(text -> text.matches("[\\d.E]+"))) {
      return Optional.of(plain);
    }
    List<Instant> times = reading.instants(texts).sorted().toList();
    Instant early = times.get(times.size() / 10);
    Instant late = times.get(times.size() - 1 - times.size() / 10);
    boolean likely =
        !Vocabulary.CODE.fits(field)
            && !Vocabulary.USER.fits(field)
            && early.isAfter(EARLIEST_UNNAMED)
            && late.isBefore(LATEST_UNNAMED);
    long span = late.toEpochMilli() - early.toEpochMilli();
    return likely
        ? Optional.of(new Candidate(field, plain.dateOnly(), 1 + span))
        : Optional.empty();
  }

  /** Judges a field of a schema for which there are no values. */
  private static Optional<Candidate> declaredCandidate(Field field, boolean named) {
    ValueType.Kind kind = field.declared() == null ? null : field.declared().kind();
    boolean timestamp = kind == ValueType.Kind.TIMESTAMP || kind == ValueType.Kind.TIMESTAMP_LTZ;
    boolean date = kind == ValueType.Kind.DATE;
    boolean usable = kind == ValueType.Kind.BIGINT || kind == ValueType.Kind.STRING;
    return timestamp || date || (named && usable)
        ? Optional.of(new Candidate(field, date, usable ? 1 : 0))
        : Optional.empty();
  }

  /** Finds how to read a field. Throws if that is unclear, and names the flag that would say it. */
  static EventTime of(Field field, Hints hints) {
    ZoneId zone = hints.zoneOrUtc();
    List<String> texts = field.texts();
    List<String> notes = new ArrayList<>();
    TimeReading reading = TimeReading.of(hints.timeFormat(), zone);
    if (hints.timeFormat() == null && !texts.isEmpty()) {
      reading = TimeReading.best(texts, zone).orElseThrow(() -> unreadable(field));
      TimeReading rival = reading.rival(texts).orElse(null);
      if (rival != null && !String.valueOf(reading.format()).contains("d.M.y")) {
        throw new FootfallException(
            ("The times in %s may have the day or the month first. Say which, with"
                    + " --time-format \"%s\" or --time-format \"%s\".")
                .formatted(Quoting.printable(field.source()), reading.format(), rival.format()));
      } else if (rival != null) {
        notes.add("That the day comes before the month is a guess: the sample fits both orders.");
      }
    } else if (!texts.isEmpty() && reading.instants(texts).findAny().isEmpty()) {
      throw unreadable(field);
    }
    if (hints.zone() == null && reading.isLocal(TimeReading.few(texts))) {
      notes.add(
          "Times with no offset are read as UTC. If they are local, change 'table.local-time-zone'.");
    }
    if (reading.isDateOnly(texts)) {
      notes.add("The times are dates, so each event counts as of midnight.");
    }
    return new EventTime(field, reading, notes);
  }

  boolean isReadIn(JsonNode record) {
    return reading.instants(List.of(field.in(record).asText().strip())).findAny().isPresent();
  }

  static FootfallException unreadable(Field field) {
    String form = TimeReading.form(field.texts().get(0));
    return new FootfallException(
        ("Cannot read the values of %s as times. They have the form %s, where 9 is a digit and a is"
                + " a letter.%s Give their pattern, as in --time-format \"d/M/yyyy H:mm\", or name"
                + " another field with --time.")
            .formatted(
                Quoting.printable(field.source()),
                form,
                form.matches(".*:99 a{3,5}( .*)?")
                    ? " If their zone's abbreviation has several meanings, add the zone, as in"
                        + " --time-zone Asia/Shanghai."
                    : ""));
  }
}
