package dev.footfall.store.profile;

import dev.footfall.schema.Column;
import dev.footfall.schema.Profile;
import dev.footfall.schema.ViewSchema;
import dev.footfall.store.meta.Readiness;
import dev.footfall.value.ValueJson;
import dev.footfall.value.ValueText;
import dev.footfall.value.ValueType;
import java.time.Instant;
import java.util.Map;

/**
 * Formats a profile as one JSON object: the key columns by name, the features by qualifier, and
 * then {@code meta:as_of}.
 */
public final class ProfileJson {
  public static final String STATUS = "meta:status";

  private ProfileJson() {}

  /** Returns the object on one line, with no trailing line break. */
  public static String line(ViewSchema view, Profile profile) {
    return line(view, profile, Map.of(), Map.of());
  }

  /**
   * Returns the object with {@code meta:complete_from} and {@code meta:status} too, unless their
   * maps are empty.
   */
  public static String line(
      ViewSchema view,
      Profile profile,
      Map<String, Readiness> incomplete,
      Map<String, String> statuses) {
    return ValueJson.object(
        json -> {
          for (int i = 0; i < view.keys().size(); i++) {
            Column key = view.keys().get(i);
            Object value = ValueText.parse(key.type(), profile.key().get(i));
            ValueJson.writeField(json, key.name(), key.type(), value);
          }
          for (int i = 0; i < view.features().size(); i++) {
            Column feature = view.features().get(i);
            ValueJson.writeField(json, feature.name(), feature.type(), profile.values()[i]);
          }
          Instant asOf =
              profile.asOf() == ProfileLookup.NO_AS_OF
                  ? null
                  : Instant.ofEpochMilli(profile.asOf());
          ValueJson.writeField(json, ViewSchema.AS_OF, ValueType.INSTANT, asOf);
          if (!incomplete.isEmpty()) {
            json.writeObjectFieldStart("meta:complete_from");
            for (Map.Entry<String, Readiness> feature : incomplete.entrySet()) {
              json.writeStringField(feature.getKey(), feature.getValue().code());
            }
            json.writeEndObject();
          }
          if (!statuses.isEmpty()) {
            ValueJson.writeField(
                json, STATUS, ValueType.map(ValueType.STRING, ValueType.STRING), statuses);
          }
        });
  }
}
