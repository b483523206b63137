package dev.footfall.event.text;

import dev.footfall.event.BadRecord;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneRules;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TimeZone;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Gives the offset that an abbreviation such as CST stands for. Java's parser cannot be trusted
 * with this: it takes CST as Chicago's whatever the file's zone, and it ignores the difference
 * between EST and EDT.
 */
final class ZoneAbbreviations {
  /** A word that is neither part of a zone's id nor followed by an offset, as in GMT+08:00. */
  private static final Pattern WORD =
      Pattern.compile("(?<![A-Za-z/_]|[A-Z]\\d)[A-Za-z]{3,5}(?![A-Za-z/_]|[-+]\\d\\d?:|\\d[A-Z])");

  private record Use(ZoneId zone, boolean summer) {
    /**
     * Java keeps the old name of some zones that have changed their clocks, such as EET for Amman.
     */
    boolean isSettled() {
      return Stream.of(LocalDateTime.of(2015, 1, 15, 0, 0), LocalDateTime.of(2015, 7, 15, 0, 0))
          .allMatch(
              then ->
                  zone.getRules()
                      .getOffset(then)
                      .equals(zone.getRules().getOffset(then.withYear(2040))));
    }

    /** Returns nothing for the summer time of a zone that had none in that year. */
    Optional<ZoneOffset> offset(LocalDateTime time) {
      ZoneRules rules = zone.getRules();
      Instant instant = time.atZone(zone).toInstant();
      if (!summer) {
        return Optional.of(rules.getStandardOffset(instant));
      }
      return Stream.of(time, time.withMonth(1), time.withMonth(7))
          .map(day -> day.atZone(zone).toInstant())
          .filter(rules::isDaylightSavings)
          .map(rules::getOffset)
          .findFirst();
    }
  }

  /** The zones that use each abbreviation. */
  private static final Map<String, List<Use>> USES = uses();

  private ZoneAbbreviations() {}

  /** Finds the last abbreviation in the text. */
  static Optional<MatchResult> find(String text) {
    return WORD.matcher(text)
        .results()
        .filter(word -> USES.containsKey(word.group().toUpperCase(Locale.ROOT)))
        .reduce((earlier, later) -> later);
  }

  /**
   * Returns the instant of a local time that has an abbreviation from {@link #find}. Throws {@link
   * BadRecord} if the own zone does not use the abbreviation and the zones that do disagree.
   */
  static Instant resolve(LocalDateTime time, String abbreviation, ZoneId own, String text) {
    List<Use> uses = USES.getOrDefault(abbreviation.toUpperCase(Locale.ROOT), List.of());
    for (Use use : uses) {
      Optional<ZoneOffset> offset = use.zone().equals(own) ? use.offset(time) : Optional.empty();
      if (offset.isPresent()) {
        return time.toInstant(offset.get());
      }
    }
    boolean anySettled = uses.stream().anyMatch(Use::isSettled);
    List<ZoneOffset> offsets =
        uses.stream()
            .filter(use -> !anySettled || use.isSettled())
            .flatMap(use -> use.offset(time).stream())
            .distinct()
            .sorted()
            .toList();
    if (offsets.size() == 1) {
      return time.toInstant(offsets.get(0));
    }
    throw BadRecord.wrongType(
        text,
        "has the zone %s, which %s; set 'table.local-time-zone' to the zone that is meant, or write an offset"
            .formatted(
                abbreviation,
                offsets.isEmpty()
                    ? "was not in use then"
                    : offsets.stream()
                        .map(ZoneOffset::getId)
                        .collect(Collectors.joining(" or ", "may mean ", ""))));
  }

  private static Map<String, List<Use>> uses() {
    Map<String, List<Use>> uses = new HashMap<>();
    for (String id : ZoneId.getAvailableZoneIds()) {
      for (boolean summer : List.of(false, true)) {
        String name =
            TimeZone.getTimeZone(id).getDisplayName(summer, TimeZone.SHORT, Locale.ENGLISH);
        uses.computeIfAbsent(name.toUpperCase(Locale.ROOT), unused -> new ArrayList<>())
            .add(new Use(ZoneId.of(id), summer));
      }
    }
    // These need no look-up, and Java reads them correctly.
    uses.keySet().removeAll(List.of("UTC", "GMT"));
    return uses;
  }
}
