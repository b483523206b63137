package dev.footfall.serving.log;

import dev.footfall.config.Setting;
import dev.footfall.config.Settings;
import dev.footfall.store.hbase.StoreSettings;
import dev.footfall.time.Durations;
import java.time.Duration;
import java.util.List;

/** The settings of the request log. */
public final class RequestLogSettings {
  /** The share of requests that are logged. 0 turns the log off. */
  public static final Setting<Double> SHARE =
      new Setting<>("footfall.request-log.share", "0", RequestLogSettings::parseShare);

  /** It is empty for a name that is made from the namespace. */
  public static final Setting<String> TOPIC =
      new Setting<>("footfall.request-log.topic", "", RequestLogSettings::parseTopic);

  /** The retention with which the topic is created. */
  public static final Setting<Duration> RETENTION =
      new Setting<>("footfall.request-log.retention", "3d", RequestLogSettings::parseRetention);

  public static final List<Setting<?>> ALL = List.of(SHARE, TOPIC, RETENTION);

  private RequestLogSettings() {}

  public static String topic(Settings settings) {
    String named = settings.get(TOPIC);
    return named.isEmpty()
        ? "footfall." + settings.get(StoreSettings.NAMESPACE) + ".requests"
        : named;
  }

  private static double parseShare(String text) {
    if (!text.matches("(\\d+\\.?\\d*|\\.\\d+)([eE]-\\d+)?") || Double.parseDouble(text) > 1) {
      throw new IllegalArgumentException(
          "'" + text + "' is not a share from 0 to 1, such as 0.01 for one request in a hundred");
    }
    return Double.parseDouble(text);
  }

  private static String parseTopic(String text) {
    if (!text.matches("[\\w.-]{0,249}")) {
      throw new IllegalArgumentException(
          "'" + text + "' cannot name a topic; use up to 249 letters, digits, _, - and .");
    }
    return text;
  }

  private static Duration parseRetention(String text) {
    Duration retention = Duration.ofMillis(Durations.parse(text));
    if (retention.toMinutes() < 1) {
      throw new IllegalArgumentException("'" + text + "' is shorter than 1m");
    }
    return retention;
  }
}
