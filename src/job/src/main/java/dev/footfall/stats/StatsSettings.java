package dev.footfall.stats;

import dev.footfall.config.Setting;
import java.time.Duration;
import java.util.List;

/** The settings of {@code footfall stats}, and of the server's sampling. */
public final class StatsSettings {
  /** The pause between the server's samples. Zero means that it takes none. */
  public static final Setting<Duration> INTERVAL =
      Setting.duration("footfall.stats.interval", "15m");

  public static final Setting<Integer> ROWS =
      Setting.number("footfall.stats.rows", 20_000, 100, 1_000_000);

  /** How many days a summary is kept. Zero means that none is saved. */
  public static final Setting<Integer> DAYS = Setting.number("footfall.stats.days", 30, 0, 400);

  public static final Setting<Double> PSI_THRESHOLD =
      new Setting<>("footfall.stats.psi-threshold", "0.2", StatsSettings::threshold);

  public static final List<Setting<?>> ALL = List.of(INTERVAL, ROWS, DAYS, PSI_THRESHOLD);

  private StatsSettings() {}

  private static double threshold(String text) {
    if (!text.matches("\\d{0,3}\\.?\\d{1,6}")) {
      throw new IllegalArgumentException("'" + text + "' is not a number such as 0.2");
    }
    return Double.parseDouble(text);
  }
}
