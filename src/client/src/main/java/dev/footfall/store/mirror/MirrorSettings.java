package dev.footfall.store.mirror;

import dev.footfall.FootfallException;
import dev.footfall.config.Setting;
import dev.footfall.config.Settings;
import dev.footfall.time.Durations;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** The settings of the mirror. This class loads nothing of Jedis. */
public final class MirrorSettings {
  /** It is empty if there is no mirror. */
  public static final Setting<Optional<MirrorAddress>> URL =
      new Setting<>(
          "footfall.mirror.url",
          "",
          text -> text.isEmpty() ? Optional.empty() : Optional.of(MirrorAddress.parse(text)));

  public static final Setting<String> USER = Setting.text("footfall.mirror.user", "");
  public static final Setting<String> PASSWORD = Setting.text("footfall.mirror.password", "");
  public static final Setting<String> CA_FILE = Setting.text("footfall.mirror.ca-file", "");

  /** How long a read waits for Redis before it turns to HBase. */
  public static final Setting<Duration> TIMEOUT =
      new Setting<>("footfall.mirror.timeout", "100ms", MirrorSettings::parseTimeout);

  /** The names of the views that the job mirrors, as they were typed. */
  public static final Setting<List<String>> VIEWS =
      new Setting<>("footfall.mirror.views", "", MirrorSettings::parseNames);

  public static final List<Setting<?>> ALL = List.of(URL, USER, PASSWORD, CA_FILE, TIMEOUT, VIEWS);

  private MirrorSettings() {}

  /**
   * Whether the settings name a mirror. Ask this before touching a class that uses Jedis.
   *
   * @throws FootfallException if they do, and Jedis is not on the class path
   */
  public static boolean isEnabled(Settings settings) {
    if (settings.get(URL).isEmpty()) {
      return false;
    }
    try {
      Class.forName("redis.clients.jedis.Connection", false, MirrorSettings.class.getClassLoader());
      return true;
    } catch (ClassNotFoundException e) {
      throw new FootfallException(
          "Setting %s needs the Redis client, which is not on the class path. Add the dependency redis.clients:jedis:8.0.2, or remove the setting."
              .formatted(URL.key()),
          e);
    }
  }

  private static Duration parseTimeout(String text) {
    long millis = Durations.parse(text);
    if (millis < 1 || millis > 60_000) {
      throw new IllegalArgumentException("'" + text + "' is not a length from 1ms to 1m");
    }
    return Duration.ofMillis(millis);
  }

  private static List<String> parseNames(String text) {
    return Arrays.stream(text.split("[,;]"))
        .map(String::strip)
        .filter(name -> !name.isEmpty())
        .distinct()
        .toList();
  }
}
