package dev.footfall.bench;

import java.time.Duration;

/**
 * The sizes of a benchmark run.
 *
 * @param events how many events are read by the variants that do not write to HBase
 * @param storedEvents how many events are read by the replays that write to HBase
 * @param stockEvents how many events stock SQL reads with RocksDB state
 * @param heapEvents how many events stock SQL reads with heap state
 * @param products how many products the catalogue has that a replay is joined to
 * @param profiles how many profiles are stored while reads are timed
 * @param live how long each measurement of reads lasts
 * @param stateKeys the smaller of the two numbers of keys at which state is measured
 */
public record Scale(
    int rounds,
    int events,
    int storedEvents,
    int stockEvents,
    int heapEvents,
    int products,
    int manyKeys,
    int stateKeys,
    int profiles,
    int backfilled,
    Duration live,
    Trials trials) {
  public static final Scale FULL =
      new Scale(
          3,
          4_000_000,
          600_000,
          60_000,
          300_000,
          5_000_000,
          10_000_000,
          Workload.USERS,
          1_000_000,
          3_000_000,
          Duration.ofSeconds(30),
          new Trials(Workload.EVENTS_PER_MONTH, 1.08, Duration.ofSeconds(120), true));
  public static final Scale QUICK =
      new Scale(
          1,
          2_200_000,
          200_000,
          30_000,
          150_000,
          1_000_000,
          1_500_000,
          Workload.USERS / 5,
          1_000_000,
          500_000,
          Duration.ofSeconds(10),
          new Trials(200_000, 1.6, LiveJob.SHORT_TRIAL, false));

  /**
   * The sizes of the runs under live traffic.
   *
   * @param history how many events the month has that is loaded first
   * @param gap the search ends once a rate has failed that is at most this many times one that held
   * @param length how long a rate must hold, and how long freshness is measured
   * @param bothModes whether the hand-written job is also tried in its write-through mode
   */
  public record Trials(int history, double gap, Duration length, boolean bothModes) {}
}
