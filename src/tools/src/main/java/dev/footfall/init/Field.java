package dev.footfall.init;

import com.fasterxml.jackson.databind.JsonNode;
import dev.footfall.schema.Metadata;
import dev.footfall.sql.Quoting;
import dev.footfall.value.ValueType;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A field of the sampled records, with its values that are not null.
 *
 * @param source the field's name, or its dotted path
 * @param declared the type that a schema gives the field, if there is a schema
 */
record Field(String source, List<JsonNode> values, @Nullable ValueType declared) {
  private static final int MOST_LISTED = 40;

  /** An object with more keys than this is a map, unless some are in many of its instances. */
  private static final int MANY_KEYS = 30;

  /** Keys such as ids, dates, addresses and URLs. */
  private static final Pattern DATA_KEY =
      Pattern.compile("(?s)[-+\\d .:]+|.*(\\w@\\w|://|\\d{5}|\\p{XDigit}{8}-\\p{XDigit}{4}).*");

  /** Returns the sample's fields, with those of nested objects in place of the objects. */
  static List<Field> of(Sample sample) {
    Map<String, Field> found = new LinkedHashMap<>();
    Map<String, List<JsonNode>> members = members(sample.records);
    if (!sample.isCsv()
        && members.keySet().removeIf(key -> !sample.schema.containsKey(key) && isData(key))) {
      sample.notes.add("Fields whose names look like data, such as ids, are left out.");
    }
    sample.schema.keySet().forEach(name -> members.putIfAbsent(name, List.of()));
    members.forEach(
        (name, values) -> new Field(name, values, sample.schema.get(name)).flatten(found));
    return List.copyOf(found.values());
  }

  private void flatten(Map<String, Field> found) {
    boolean nested = declared == null ? isRecord() : declared.kind() == ValueType.Kind.ROW;
    if (nested) {
      parts()
          .forEach(
              part ->
                  new Field(source + "." + part.source, part.values, part.declared).flatten(found));
    } else if (!source.isBlank() && !Metadata.isSource(source)) {
      found.merge(source, this, Field::with);
    }
  }

  /** One path may lead to a nested field and to a field with dots in its name. */
  private Field with(Field other) {
    return new Field(source, Stream.concat(values.stream(), other.values.stream()).toList(), null);
  }

  /** Whether most values are objects whose keys are the names of fields. */
  boolean isRecord() {
    List<JsonNode> objects = values.stream().filter(JsonNode::isObject).toList();
    if (2L * objects.size() <= values.stream().filter(value -> !isEmptyArray(value)).count()) {
      return false;
    }
    Map<String, List<JsonNode>> members = members(objects);
    boolean scattered =
        members.size() > MANY_KEYS
            && members.values().stream().allMatch(own -> 10 * own.size() < objects.size());
    return !scattered
        && 2 * members.keySet().stream().filter(Field::isData).count() < members.size();
  }

  /** Returns the fields of the objects among the values. */
  List<Field> parts() {
    Map<String, List<JsonNode>> members = members(values);
    if (declared != null) {
      List<String> names = declared.names();
      List<ValueType> types = declared.children();
      return IntStream.range(0, names.size())
          .mapToObj(
              i ->
                  new Field(
                      names.get(i), members.getOrDefault(names.get(i), List.of()), types.get(i)))
          .toList();
    }
    return members.entrySet().stream()
        .filter(member -> !member.getKey().isBlank() && !isData(member.getKey()))
        .map(member -> new Field(member.getKey(), member.getValue(), null))
        .toList();
  }

  /** Returns the elements of the arrays among the values, or the values of the objects. */
  Field contents() {
    List<JsonNode> contents = new ArrayList<>();
    values.forEach(value -> value.forEach(contents::add));
    contents.removeIf(JsonNode::isNull);
    return new Field(source, contents, null);
  }

  /** Returns this field's value in a record, which is a missing node if it has none. */
  JsonNode in(JsonNode record) {
    return at(record, source);
  }

  /** A dot may also be part of a name. */
  private static JsonNode at(JsonNode object, String path) {
    JsonNode found = object.path(path);
    int dot = path.indexOf('.');
    for (; dot >= 0 && found.isMissingNode(); dot = path.indexOf('.', dot + 1)) {
      JsonNode inner = object.path(path.substring(0, dot));
      found = inner.isObject() ? at(inner, path.substring(dot + 1)) : found;
    }
    return found;
  }

  /** Whether more than half of the values that are not blank match a pattern. */
  boolean isMostly(Pattern pattern) {
    List<String> texts = texts();
    return 2 * texts.stream().filter(pattern.asMatchPredicate()).count() > texts.size();
  }

  Field without(@Nullable String nullLiteral) {
    return new Field(
        source,
        values.stream().filter(value -> !value.asText().equals(nullLiteral)).toList(),
        declared);
  }

  boolean isScalar() {
    return declared == null
        ? values.stream().noneMatch(JsonNode::isContainerNode)
        : declared.scalar();
  }

  /** Returns the scalar values that are not blank, as text. */
  List<String> texts() {
    return values.stream()
        .filter(JsonNode::isValueNode)
        .map(value -> value.asText().strip())
        .filter(text -> !text.isEmpty())
        .toList();
  }

  long distinct() {
    return texts().stream().distinct().count();
  }

  /** Returns the source as lowercase words with underscores between them. */
  String words() {
    return Vocabulary.words(source);
  }

  /** Lists names for a message or a comment. */
  static String list(List<String> names) {
    return names.stream()
            .limit(MOST_LISTED)
            .map(Quoting::printable)
            .collect(Collectors.joining(", "))
        + (names.size() > MOST_LISTED ? " and more" : "");
  }

  private static boolean isData(String key) {
    return key.length() > Vocabulary.LONGEST_NAME * 4 || DATA_KEY.matcher(key).matches();
  }

  /** PHP writes an empty object as an empty array. */
  private static boolean isEmptyArray(JsonNode value) {
    return value.isArray() && value.isEmpty();
  }

  private static Map<String, List<JsonNode>> members(List<JsonNode> objects) {
    Map<String, List<JsonNode>> members = new LinkedHashMap<>();
    for (JsonNode object : objects) {
      for (Map.Entry<String, JsonNode> member : object.properties()) {
        List<JsonNode> values = members.computeIfAbsent(member.getKey(), key -> new ArrayList<>());
        if (!member.getValue().isNull()) {
          values.add(member.getValue());
        }
      }
    }
    return members;
  }
}
