package dev.footfall.schema;

import java.io.Serializable;
import java.math.BigInteger;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * A field of a topic's records from which some pipeline derives {@code user_id}.
 *
 * @param source the field's path, in lower case
 * @param number whether the field is read as an integer, so that {@code 007} equals {@code 7}
 */
public record UserField(String topic, String source, boolean number) implements Serializable {
  private static final Pattern REFERENCE = Pattern.compile("field\\('((?:[^']|'')*+)', ");
  private static final Pattern WHOLE_NUMBER = Pattern.compile("[+-]?\\d{1,40}");

  /** Returns the fields that the table's {@code user_id} is derived from. */
  public static Set<UserField> of(EventTable table) {
    return of(table.topic(), table.fields(), UserKeys.canonicalUser(table));
  }

  /** Returns the fields that are read by {@code user}, the canonical text of {@code user_id}. */
  public static Set<UserField> of(String topic, List<EventTable.Field> fields, String user) {
    Set<String> sources = sourcesIn(user);
    return fields.stream()
        .filter(field -> sources.contains(lower(field.source())))
        .map(field -> new UserField(topic, lower(field.source()), field.type().integral()))
        .collect(Collectors.toSet());
  }

  /** The same field in another topic's records. */
  public UserField in(String otherTopic) {
    return new UserField(otherTopic, source, number);
  }

  /** Whether the expression reads this field, a part of it, or an object that contains it. */
  public boolean isReadBy(Expression expression) {
    return sourcesIn(expression.canonical()).stream().anyMatch(this::overlaps);
  }

  /** Whether the path names this field or a field inside it. */
  public boolean contains(String path) {
    return (lower(path) + ".").startsWith(source + ".");
  }

  /** Whether the path names this field, a field inside it, or an object that contains it. */
  public boolean overlaps(String path) {
    return contains(path) || source.startsWith(lower(path) + ".");
  }

  /** Returns the value's normal form, so that equal values have equal texts. */
  public String normalize(String text) {
    return number && WHOLE_NUMBER.matcher(text.strip()).matches()
        ? new BigInteger(text.strip()).toString()
        : text;
  }

  static Set<String> sourcesIn(String canonical) {
    return REFERENCE
        .matcher(canonical)
        .results()
        .map(match -> lower(match.group(1).replace("''", "'")))
        .collect(Collectors.toSet());
  }

  private static String lower(String path) {
    return path.toLowerCase(Locale.ROOT);
  }
}
