package dev.footfall.config;

import java.io.Serializable;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;

/** An immutable set of settings. It may hold secrets, so it never prints its values. */
public final class Settings implements Serializable {
  public static final Settings DEFAULTS = new Settings(Map.of());

  private static final long serialVersionUID = 1L;
  private static final String KAFKA = "kafka.";

  private final TreeMap<String, String> values;

  public Settings(Map<String, String> values) {
    this.values = new TreeMap<>(values);
  }

  public <T> T get(Setting<T> setting) {
    return setting.parse(values.getOrDefault(setting.key(), setting.defaultText()));
  }

  public Map<String, String> asMap() {
    return new TreeMap<>(values);
  }

  /** Returns these settings merged with the given ones, which take precedence. */
  public Settings with(Map<String, String> overrides) {
    Map<String, String> merged = asMap();
    merged.putAll(overrides);
    return new Settings(merged);
  }

  /** Returns the settings whose keys start with the prefix. The keys keep the prefix. */
  public Map<String, String> under(String prefix) {
    return new TreeMap<>(values.subMap(prefix, prefix + Character.MAX_VALUE));
  }

  /**
   * Like {@link #under}, but with the {@link SecretReferences} in the values resolved. Call it
   * where the values are used, and do not serialize the result.
   */
  public Map<String, String> resolved(String prefix) {
    Map<String, String> found = under(prefix);
    found.replaceAll(SecretReferences::resolve);
    return found;
  }

  /**
   * Kafka client properties: the {@link #resolved} {@code kafka.} settings without that prefix.
   * Kafka's own config providers write references alike, so they take over if any are set.
   */
  public Properties kafka() {
    Properties properties = new Properties();
    (values.containsKey("kafka.config.providers") ? under(KAFKA) : resolved(KAFKA))
        .forEach((key, value) -> properties.put(key.substring(KAFKA.length()), value));
    return properties;
  }

  @Override
  public String toString() {
    return "Settings" + values.keySet();
  }
}
