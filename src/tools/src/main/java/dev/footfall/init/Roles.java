package dev.footfall.init;

import com.fasterxml.jackson.databind.JsonNode;
import dev.footfall.FootfallException;
import dev.footfall.schema.EventTable;
import dev.footfall.sql.Quoting;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Chooses the fields that hold an event's user, type, time and id. */
final class Roles {
  /** A column with no name is taken for the event type if it has at most so many values. */
  private static final int MOST_TYPES = 20;

  private static final int MOST_ALTERNATIVES = 3;

  /** Among fewer records than this, it means nothing that a value does not repeat. */
  private static final int TELLING_RECORDS = 100;

  private static final Pattern WORDS = Pattern.compile("\\p{L}[\\p{L}\\p{M} _.-]*");

  /** Fractions and phrases. */
  private static final Pattern NO_ID = Pattern.compile("(?s)-?\\d*[.,]0*[1-9]\\d*|.*\\s.*");

  /**
   * The field that fills one of the special columns.
   *
   * @param guess the comment that says it is a guess, or null if the user named the field
   */
  record Choice(Field field, @Nullable String guess) {}

  private final Sample sample;
  private final Hints hints;
  private final Map<String, Choice> chosen = new LinkedHashMap<>();
  private List<Field> fields;

  Roles(Sample sample, List<Field> fields, Hints hints) {
    this.sample = sample;
    this.fields = fields;
    this.hints = hints;
  }

  /** Takes the fields that the user named, and returns that of the time. Throws if it has none. */
  Field time() {
    take(EventTable.USER_ID, "--user", hints.user());
    take(EventTable.EVENT_TYPE, "--type", hints.type());
    take(EventTable.EVENT_TIME, "--time", hints.time());
    guess(
        EventTable.EVENT_TIME,
        "time",
        () -> EventTime.candidates(free().toList(), sample.records.size(), hints));
    Choice time = chosen.get(EventTable.EVENT_TIME);
    if (time == null) {
      guess(EventTable.USER_ID, "user", this::users);
      throw lacking();
    }
    return time.field();
  }

  /**
   * Guesses the rest, and returns all choices by column. Throws if there is none for the user.
   *
   * @param timed the fields of the records whose time can be read
   */
  Map<String, Choice> choose(List<Field> timed) {
    fields = timed;
    chosen.replaceAll((column, choice) -> new Choice(current(choice.field()), choice.guess()));
    guess(EventTable.EVENT_TYPE, "type", this::types);
    guess(EventTable.USER_ID, "user", this::users);
    guess(EventTable.EVENT_ID, "id", this::ids);
    if (!chosen.containsKey(EventTable.USER_ID)) {
      throw lacking();
    }
    return chosen;
  }

  private Field current(Field field) {
    return fields.stream()
        .filter(other -> other.source().equals(field.source()))
        .findFirst()
        .orElseThrow(
            () ->
                new FootfallException(
                    "No sampled record has both a time and the field %s."
                        .formatted(Quoting.printable(field.source()))));
  }

  private void take(String column, String flag, @Nullable String name) {
    if (name == null) {
      return;
    }
    String words = Vocabulary.words(name);
    Field field =
        Stream.concat(
                fields.stream().filter(it -> it.source().equals(name)),
                fields.stream().filter(it -> !words.isEmpty() && it.words().equals(words)))
            .findFirst()
            .orElseThrow(
                () ->
                    new FootfallException(
                        "%s: %s has no field %s. %s"
                            .formatted(flag, sample.origin, Quoting.printable(name), listing())));
    if (!field.isScalar() || isTaken(field)) {
      throw new FootfallException(
          "%s: the field %s %s."
              .formatted(
                  flag,
                  Quoting.printable(name),
                  isTaken(field) ? "is named by another flag too" : "holds arrays or objects"));
    }
    chosen.put(column, new Choice(field, null));
  }

  private void guess(String column, String role, Supplier<List<Field>> search) {
    List<Field> candidates = chosen.containsKey(column) ? List.of() : search.get();
    if (candidates.isEmpty()) {
      return;
    }
    List<String> sources =
        candidates.stream().limit(1L + MOST_ALTERNATIVES).map(Field::source).toList();
    String guess = "A guess: the %s is %s.".formatted(role, Quoting.printable(sources.get(0)));
    if (sources.size() > 1) {
      guess += " It could also be in %s.".formatted(Field.list(sources.subList(1, sources.size())));
    }
    chosen.put(column, new Choice(candidates.get(0), guess));
  }

  private List<Field> types() {
    if (!sample.unnamed) {
      return named(Vocabulary.TYPE);
    }
    return free()
        .filter(field -> 2 * field.texts().size() > sample.records.size())
        .filter(field -> field.isMostly(WORDS))
        .filter(field -> field.distinct() <= MOST_TYPES)
        .filter(field -> hasKnownType(field) || mayBeUnknownType(field))
        .sorted(
            Comparator.comparing((Field field) -> !hasKnownType(field))
                .thenComparingLong(Field::distinct))
        .toList();
  }

  /** A first column of a few words more likely holds the names of a few users. */
  private boolean mayBeUnknownType(Field field) {
    boolean first = free().limit(1).anyMatch(other -> other.source().equals(field.source()));
    return 2 * field.distinct() <= sample.records.size()
        && (!first || chosen.containsKey(EventTable.USER_ID));
  }

  private static boolean hasKnownType(Field field) {
    return field.texts().stream()
        .distinct()
        .map(Vocabulary::words)
        .anyMatch(type -> Vocabulary.PURCHASE.fits(type) || Vocabulary.INTEREST.fits(type));
  }

  /** Without names, the user is the first column of ids, unless only a later one has repeats. */
  private List<Field> users() {
    if (!sample.unnamed) {
      return named(Vocabulary.USER);
    }
    return free()
        .filter(field -> 2 * field.texts().size() > sample.records.size())
        .filter(field -> !field.isMostly(NO_ID))
        .sorted(Comparator.comparing(this::neverRepeats))
        .toList();
  }

  private boolean neverRepeats(Field field) {
    return sample.records.size() >= TELLING_RECORDS && field.distinct() == sample.records.size();
  }

  /** An id that many records share is something else's, and would make them duplicates. */
  private List<Field> ids() {
    List<Field> ids = new ArrayList<>();
    for (Field field : named(Vocabulary.EVENT_ID)) {
      if (repeatsInOtherEvents(field)) {
        sample.notes.add(
            "%s is not taken for the id, because different events share its values."
                .formatted(Quoting.printable(field.source())));
      } else if (4 * field.distinct() >= 3L * field.texts().size()) {
        ids.add(field);
      }
    }
    return ids;
  }

  /**
   * A copy of an event may differ only in times other than the event's, such as when it was sent.
   */
  private boolean repeatsInOtherEvents(Field id) {
    List<Field> content =
        fields.stream().filter(it -> isTaken(it) || !Vocabulary.TIME.fits(it)).toList();
    Map<String, JsonNode> firsts = new HashMap<>();
    for (JsonNode record : sample.records) {
      String value = id.in(record).asText("").strip();
      JsonNode first = value.isEmpty() ? null : firsts.putIfAbsent(value, record);
      if (first != null && content.stream().anyMatch(it -> !it.in(first).equals(it.in(record)))) {
        return true;
      }
    }
    return false;
  }

  private List<Field> named(Vocabulary role) {
    return free()
        .filter(role::fits)
        .filter(field -> sample.records.isEmpty() || !field.texts().isEmpty())
        .filter(field -> field.values().stream().noneMatch(JsonNode::isBoolean))
        .sorted(
            Comparator.comparingInt((Field field) -> role.rank(field.words()))
                .thenComparingInt(field -> -field.texts().size()))
        .toList();
  }

  private Stream<Field> free() {
    return fields.stream().filter(field -> field.isScalar() && !isTaken(field));
  }

  private boolean isTaken(Field field) {
    return chosen.values().stream()
        .anyMatch(choice -> choice.field().source().equals(field.source()));
  }

  private FootfallException lacking() {
    List<String> problems = new ArrayList<>();
    if (!chosen.containsKey(EventTable.USER_ID)) {
      problems.add(
          "Cannot guess which field of %s holds the user. Name it with --user FIELD."
              .formatted(sample.origin));
    }
    if (!chosen.containsKey(EventTable.EVENT_TIME)) {
      problems.add(
          named(Vocabulary.TIME).stream()
              .filter(field -> !field.texts().isEmpty())
              .map(field -> String.valueOf(EventTime.unreadable(field).getMessage()))
              .findFirst()
              .orElseGet(this::noTime));
    }
    return new FootfallException(String.join("\n", problems) + "\n" + listing());
  }

  private String noTime() {
    return ("Cannot guess which field of %s holds the time. Name it with --time FIELD, and give any"
            + " unusual pattern with --time-format.")
        .formatted(sample.origin);
  }

  private String listing() {
    return "The fields are: %s.%s"
        .formatted(
            Field.list(fields.stream().map(Field::source).toList()),
            sample.unnamed ? " There is no header; --columns gives them names." : "");
  }
}
