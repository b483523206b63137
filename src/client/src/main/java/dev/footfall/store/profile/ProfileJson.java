package dev.footfall.store.profile;

import dev.footfall.schema.Profile;
import dev.footfall.schema.ViewSchema;
import dev.footfall.store.meta.Readiness;
import dev.footfall.value.ValueJson;
import dev.footfall.value.ValueText;
import dev.footfall.value.ValueType;
import java.time.Instant;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Formats a profile as one JSON object: the key columns by name, the features by qualifier, and
 * then {@code meta:as_of}. It is on the read path.
 */
public final class ProfileJson {
  public static final String STATUS = "meta:status";

  private static final int FIELD_CHARS = 40;

  private final ViewSchema view;

  /** For each key column and then each feature, its quoted name and a colon. */
  private final String[] labels;

  public ProfileJson(ViewSchema view) {
    this.view = view;
    labels =
        Stream.concat(view.keys().stream(), view.features().stream())
            .map(column -> label(new StringBuilder(), column.name()).toString())
            .toArray(String[]::new);
  }

  /** Returns the object on one line, with no trailing line break. */
  public static String line(ViewSchema view, Profile profile) {
    return new ProfileJson(view).line(profile, Map.of(), Map.of());
  }

  /**
   * Returns the object with {@code meta:complete_from} and {@code meta:status} too, unless their
   * maps are empty.
   */
  public String line(
      Profile profile, Map<String, Readiness> incomplete, Map<String, String> statuses) {
    StringBuilder json = new StringBuilder(FIELD_CHARS * (view.features().size() + 2)).append('{');
    int keys = view.keys().size();
    for (int i = 0; i < keys; i++) {
      ValueType type = view.keys().get(i).type();
      value(json.append(labels[i]), type, ValueText.parse(type, profile.key().get(i)));
    }
    for (int i = 0; i < view.features().size(); i++) {
      value(json.append(labels[keys + i]), view.features().get(i).type(), profile.values()[i]);
    }
    String asOf =
        profile.asOf() == ProfileLookup.NO_AS_OF
            ? null
            : Instant.ofEpochMilli(profile.asOf()).toString();
    value(label(json, ViewSchema.AS_OF), ValueType.STRING, asOf);
    object(json, "meta:complete_from", incomplete, Readiness::code);
    object(json, STATUS, statuses, status -> status);
    return end(json).toString();
  }

  private static <T> void object(
      StringBuilder json, String name, Map<String, T> fields, Function<T, String> text) {
    if (!fields.isEmpty()) {
      label(json, name).append('{');
      fields.forEach((key, value) -> value(label(json, key), ValueType.STRING, text.apply(value)));
      end(json).append(',');
    }
  }

  private static StringBuilder label(StringBuilder json, String name) {
    return string(json, name).append(':');
  }

  /** Appends the value and a comma. The commonest values do without a generator, for speed. */
  private static void value(StringBuilder json, ValueType type, @Nullable Object value) {
    if (value == null) {
      json.append("null");
    } else if (value instanceof Long number) {
      json.append(number.longValue());
    } else if (value instanceof Integer number) {
      json.append(number.intValue());
    } else if (value instanceof Double number && Double.isFinite(number)) {
      json.append(number.doubleValue());
    } else if (value instanceof String text) {
      string(json, text);
    } else {
      json.append(ValueJson.format(type, value));
    }
    json.append(',');
  }

  private static StringBuilder string(StringBuilder json, String text) {
    for (int i = 0; i < text.length(); i++) {
      char next = text.charAt(i);
      if (next < ' ' || next > '~' || next == '"' || next == '\\') {
        return json.append(ValueJson.format(ValueType.STRING, text));
      }
    }
    return json.append('"').append(text).append('"');
  }

  /** Closes an object, in the place of its last field's comma. */
  private static StringBuilder end(StringBuilder json) {
    json.setCharAt(json.length() - 1, '}');
    return json;
  }
}
