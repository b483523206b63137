package dev.footfall.sql;

import static java.util.stream.Collectors.joining;

import dev.footfall.value.ValueJson;
import dev.footfall.value.ValueText;
import dev.footfall.value.ValueType;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Summarizes the values of one column for a message, in bounded memory. */
final class SeenValues {
  private static final int MAX_COUNTED = 1_000;
  private static final int MAX_SHOWN = 10;
  private static final int MAX_LENGTH = 80;

  private final ValueType type;
  private final Map<String, Long> counts = new LinkedHashMap<>();
  private @Nullable Number least;
  private @Nullable Number greatest;

  SeenValues(ValueType type) {
    this.type = type;
  }

  void add(@Nullable Object value) {
    String text = text(value);
    if (counts.size() < MAX_COUNTED || counts.containsKey(text)) {
      counts.merge(text, 1L, Long::sum);
    }
    if (value instanceof Number number) {
      least = least == null || number.doubleValue() < least.doubleValue() ? number : least;
      greatest =
          greatest == null || number.doubleValue() > greatest.doubleValue() ? number : greatest;
    }
  }

  /** Lists the most frequent values with their counts, or gives the range of many numbers. */
  @Override
  public String toString() {
    if (counts.size() > MAX_SHOWN && type.numeric()) {
      return "from " + text(least) + " to " + text(greatest);
    }
    return counts.entrySet().stream()
        .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
        .limit(MAX_SHOWN)
        .map(value -> "%s (%,d)".formatted(value.getKey(), value.getValue()))
        .collect(joining(", ", "", counts.size() > MAX_SHOWN ? " and others" : ""));
  }

  private String text(@Nullable Object value) {
    if (value == null) {
      return "NULL";
    } else if (type.scalar() && !type.equals(ValueType.STRING)) {
      return ValueText.format(value);
    }
    // JSON escapes the control characters, which a terminal would obey.
    String json = ValueJson.format(type, value);
    return type.scalar()
        ? "'" + StringUtils.abbreviate(json.substring(1, json.length() - 1), MAX_LENGTH) + "'"
        : StringUtils.abbreviate(json, MAX_LENGTH);
  }
}
