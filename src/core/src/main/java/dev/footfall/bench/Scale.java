package dev.footfall.bench;

import java.time.Duration;

/**
 * The sizes of a run.
 *
 * @param months how many months of the workload the sides without HBase read
 * @param storedEvents the prefix for the sides that write to HBase
 * @param stockEvents the prefix for stock SQL
 * @param live how long each freshness measurement lasts
 */
public record Scale(
    int rounds,
    int months,
    int storedEvents,
    int stockEvents,
    int manyKeys,
    int hotValues,
    Duration live) {
  public static final Scale FULL =
      new Scale(3, 7, 1_500_000, 200_000, 10_000_000, 1_000_000, Duration.ofSeconds(30));
  public static final Scale QUICK =
      new Scale(1, 4, 700_000, 100_000, 10_000_000, 1_000_000, Duration.ofSeconds(15));
}
