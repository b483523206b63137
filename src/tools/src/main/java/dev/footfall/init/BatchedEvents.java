package dev.footfall.init;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.footfall.event.BadRecord;
import dev.footfall.event.text.EventOptions;
import dev.footfall.format.EventArray;
import dev.footfall.sql.Quoting;
import dev.footfall.value.ValueType;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** Finds an array that holds a record's events, as in a tracker's batch or a session. */
final class BatchedEvents {
  private BatchedEvents() {}

  /** If the records hold several events each, replaces them with those events. */
  static void split(Sample sample, Hints hints) {
    if (sample.isCsv() || sample.options.containsKey(EventOptions.EVENTS_IN)) {
      return;
    }
    List<Field> fields = Field.of(sample);
    List<Field> arrays = fields.stream().filter(field -> !parts(field).isEmpty()).toList();
    Optional<Field> named = arrays.stream().filter(array -> isNamed(array, hints)).findFirst();
    Optional<Field> found = named.or(() -> guess(arrays, fields, sample.records.size(), hints));
    if (found.isEmpty()) {
      return;
    }
    String path = found.get().source();
    sample.options.put(EventOptions.EVENTS_IN, path);
    if (named.isEmpty()) {
      sample.notes.add(
          "A guess: each element of %s is an event.".formatted(Quoting.printable(path)));
    }
    sample.schema.replaceAll((name, type) -> withElement(name, type, path));
    List<JsonNode> records = List.copyOf(sample.records);
    sample.records.clear();
    Budget budget = new Budget(1);
    records.stream()
        .flatMap(record -> events(record, path))
        .takeWhile(event -> budget.spend(event.length))
        .forEach(event -> Sample.parse(new String(event, UTF_8)).ifPresent(sample.records::add));
    sample.partial |= budget.isSpent();
  }

  /** A record with a user and a time of its own is one event, such as an order with its items. */
  private static Optional<Field> guess(
      List<Field> arrays, List<Field> fields, int records, Hints hints) {
    if (arrays.isEmpty() || hints.time() != null) {
      return Optional.empty();
    }
    boolean hasUser = hints.user() != null || fields.stream().anyMatch(Vocabulary.USER::fits);
    if (hasUser && !EventTime.candidates(fields, records, hints).isEmpty()) {
      return Optional.empty();
    }
    return arrays.stream()
        .filter(
            it -> !EventTime.candidates(parts(it), it.contents().values().size(), hints).isEmpty())
        .findFirst();
  }

  /** Whether one of the user's flags has a path that leads into the array. */
  private static boolean isNamed(Field array, Hints hints) {
    return Stream.of(hints.user(), hints.type(), hints.time())
        .anyMatch(path -> StringUtils.startsWithIgnoreCase(path, array.source() + "."));
  }

  /** Returns the fields of an array's elements, or none if the field is not an array of objects. */
  private static List<Field> parts(Field field) {
    ValueType declared = field.declared();
    boolean array =
        declared == null
            ? field.values().stream().anyMatch(JsonNode::isArray)
            : declared.kind() == ValueType.Kind.ARRAY;
    return array
        ? new Field(
                field.source(),
                field.contents().values(),
                declared == null ? null : declared.child(0))
            .parts()
        : List.of();
  }

  private static Stream<byte[]> events(JsonNode record, String path) {
    try {
      return EventArray.split(record.toString().getBytes(UTF_8), path).stream();
    } catch (BadRecord rejected) {
      return Stream.empty();
    }
  }

  /** Returns the type of a field with the array at the path replaced by its element. */
  private static ValueType withElement(String name, ValueType type, String path) {
    if (name.equals(path)) {
      return type.child(0);
    } else if (type.kind() != ValueType.Kind.ROW) {
      return type;
    }
    return ValueType.row(
        type.names(),
        IntStream.range(0, type.names().size())
            .mapToObj(i -> withElement(name + "." + type.names().get(i), type.child(i), path))
            .toList());
  }
}
