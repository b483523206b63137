package dev.footfall.doctor;

import dev.footfall.store.hbase.StoreSettings;
import dev.footfall.time.Durations;
import java.time.Duration;
import java.util.List;

/**
 * Estimates the tables' sizes and region counts for an expected load. The row sizes are those in
 * docs/guides/operations.md.
 */
public record Sizing(long eventsPerDay, long users, Duration retention) {
  // The compressed size of one row, for events like those of the benchmark.
  private static final int EVENT_BYTES = 100;
  private static final int INDEX_BYTES = 15;
  private static final int PROFILE_BYTES = 300;
  private static final double INDEX_ROWS_PER_EVENT = 0.25;

  /**
   * The target size of a region. It is half the size at which HBase splits a region, so that no
   * region splits while the tables fill up.
   */
  private static final double REGION_BYTES = 5e9;

  private static final int PEAK_FACTOR = 3;
  private static final int WRITES_PER_REGION = 2_000;
  private static final int MIN_REGIONS = 16;

  public List<String> lines() {
    double stored = eventsPerDay * (retention.toSeconds() / 86_400.0);
    double peak = PEAK_FACTOR * eventsPerDay / 86_400.0;
    long eventRegions = regions(stored * EVENT_BYTES, peak);
    return List.of(
        "%,d events a day for %s: %,.0f a second at a peak of %d times the mean."
            .formatted(eventsPerDay, Durations.format(retention.toMillis()), peak, PEAK_FACTOR),
        "",
        "%-22s %14s %9s".formatted("Table", "GB, one copy", "Regions"),
        line("user_event_behavior", stored * EVENT_BYTES, peak),
        line("user_event_index", stored * INDEX_ROWS_PER_EVENT * INDEX_BYTES, 0),
        line("user_profile", (double) users * PROFILE_BYTES, peak),
        "",
        "Before the first run, set:",
        "  %s: %d"
            .formatted(StoreSettings.REGIONS.key(), regions((double) users * PROFILE_BYTES, peak)),
        "  %s: %d"
            .formatted(
                StoreSettings.EVENT_REGIONS.key(),
                Math.min(eventRegions, StoreSettings.MAX_REGIONS)),
        "  %s: %s".formatted(StoreSettings.EVENT_TTL.key(), Durations.format(retention.toMillis())),
        "The index starts with at most 16 regions, and HBase splits them as it grows.");
  }

  private static String line(String table, double bytes, double writesPerSecond) {
    return "%-22s %,14.1f %,9d".formatted(table, bytes / 1e9, regions(bytes, writesPerSecond));
  }

  private static long regions(double bytes, double writesPerSecond) {
    return Math.max(
        MIN_REGIONS,
        (long) Math.ceil(Math.max(bytes / REGION_BYTES, writesPerSecond / WRITES_PER_REGION)));
  }
}
