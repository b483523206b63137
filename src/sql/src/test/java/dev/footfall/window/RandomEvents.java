package dev.footfall.window;

import static dev.footfall.window.RandomDefinitions.pick;

import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;

/** Random events for the table of {@link RandomDefinitions}, and random ways to deliver them. */
final class RandomEvents {
  /** Each start is a few days before a clock change in some of the zones. */
  static final List<Instant> STARTS =
      List.of(
          Instant.parse("2024-03-28T00:00:00Z"),
          Instant.parse("2024-10-24T00:00:00Z"),
          Instant.parse("2024-10-02T00:00:00Z"),
          Instant.parse("2024-03-07T00:00:00Z"));

  static final long SPAN = Duration.ofDays(6).toMillis();
  static final int ROUNDS = 6;
  static final int EVENTS_A_ROUND = 120;

  private RandomEvents() {}

  static void playWithCrashes(WindowHarness harness, List<Object[]> batch, long to, Random random) {
    harness.checkpoint();
    int checkpointed = 0;
    int crashes = random.nextInt(3);
    for (int next = 0; next < batch.size(); next++) {
      harness.wall += random.nextInt(20);
      harness.add(
          batch.get(next), time(batch.get(next)), pick(List.of(0L, 50L, Long.MAX_VALUE), random));
      switch (random.nextInt(25)) {
        case 0 -> harness.windows.advance(Math.min(to, time(batch.get(next))));
        case 1, 2 -> harness.windows.expire(to);
        case 3 -> harness.windows.writePending(harness.wall - 30);
        case 4 -> {
          harness.checkpoint();
          checkpointed = next + 1;
        }
        case 5 -> {
          if (crashes-- > 0) {
            harness.restore();
            next = checkpointed - 1;
          }
        }
        case 6 -> harness.windows.writeBack(harness.wall + 1_000);
        default -> {}
      }
    }
    harness.settleAt(to);
  }

  /**
   * Returns events in an order between sorted and shuffled. Many fall exactly on a window's edge.
   */
  static List<Object[]> events(long start, Random random) {
    record Arriving(Object[] row, double at) {}
    double disorder = pick(List.of(0.0, 0.02, 0.3, 100.0), random) * SPAN;
    List<Arriving> events = new ArrayList<>();
    for (int i = 0; i < ROUNDS * EVENTS_A_ROUND; i++) {
      long time = Math.min(start + SPAN - 1, start + roundOff(random.nextLong(SPAN), random));
      Object[] row = {
        "u" + (int) (12 * Math.pow(random.nextDouble(), 4)),
        pick(List.of("pv", "pv", "buy"), random),
        Instant.ofEpochMilli(time),
        orNull(
            pick(List.of("a", "ab", "é", "\uFFFD", "😀", "B"), random) + random.nextInt(9), random),
        orNull(random.nextInt(14) - 4, random),
        orNull(BigDecimal.valueOf(random.nextInt(9_000) - 1_000, 2), random),
        orNull(random.nextGaussian() * 100, random)
      };
      events.add(new Arriving(row, time + disorder * random.nextDouble()));
    }
    events.sort(Comparator.comparingDouble(Arriving::at));
    return new ArrayList<>(events.stream().map(Arriving::row).toList());
  }

  static long roundOff(long millis, Random random) {
    long unit = pick(List.of(1L, 60_000L, 1_800_000L, 1_800_000L), random);
    return Math.max(0, millis / unit * unit + pick(List.of(0, 0, 0, 1, -1), random));
  }

  private static Object orNull(Object value, Random random) {
    return random.nextInt(10) == 0 ? null : value;
  }

  static long time(Object[] event) {
    return ((Instant) event[2]).toEpochMilli();
  }

  static WindowOptions options(Random random) {
    return new WindowOptions(
        pick(List.of(1L, 20_000L, 1L << 24), random),
        pick(List.of(24, 100, 512), random),
        Long.MAX_VALUE,
        true);
  }
}
