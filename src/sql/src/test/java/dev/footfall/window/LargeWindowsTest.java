package dev.footfall.window;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import org.assertj.core.data.Percentage;
import org.junit.jupiter.api.Test;

/**
 * Tests sketches, numerical stability and size limits, which need more events than the comparison
 * with DuckDB uses.
 */
class LargeWindowsTest {
  private static final long NOON = Instant.parse("2024-05-01T12:00:00Z").toEpochMilli();
  private static final long HOUR = 3_600_000;
  private static final String WINDOW = " FILTER (WHERE event_time >= AGO('1h', '1m'))";

  @Test
  void sketchesStayWithinTheirDocumentedError() {
    WindowHarness harness = harness("APPROX_COUNT_DISTINCT(n)", "APPROX_PERCENTILE(n, 0.9)");
    // 7919 is prime, so this is each of 0 to 29,999 once, mixed across 50 minutes.
    add(harness, 30_000, 100, i -> new Object[] {null, i * 7919 % 30_000, null});

    assertThat((Long) harness.table.get("u")[0])
        .isCloseTo(30_000L, Percentage.withPercentage(3 * 1.6));
    // The percentile's sketch is random. It exceeds twice its bound about once in 10^7 runs.
    assertThat((Double) harness.table.get("u")[1]).isCloseTo(27_000, within(2 * 0.0133 * 30_000));
  }

  @Test
  void momentsAreUnharmedByALargeMean() {
    WindowHarness harness = harness("VAR_POP(score)", "SKEWNESS(score)", "KURTOSIS(score)");
    double[] offsets = {4, 7, 13, 16};
    add(harness, 4, 60_000, i -> new Object[] {null, null, 1e15 + offsets[i]});

    assertThat(harness.table.get("u")[0]).isEqualTo(22.5);
    assertThat(harness.table.get("u")[1]).isEqualTo(0.0);
    assertThat((Double) harness.table.get("u")[2]).isCloseTo(-3.3, within(1e-12));
  }

  @Test
  void aMapPastItsLimitIsNullUntilItFitsAgain() {
    WindowHarness harness = harness("VALUE_COUNTS(n)");
    add(harness, 10_001, 10, i -> new Object[] {null, i, null});
    assertThat(harness.table.get("u")[0]).isNull();
    assertThat(harness.failures).isEqualTo(1);

    harness.settleAt(NOON + HOUR + 60_000);
    assertThat((Map<?, ?>) harness.table.get("u")[0]).hasSize(4_001);
  }

  @Test
  void anArrayPastItsLimitIsNullRatherThanCut() {
    WindowHarness harness = harness("LAST_N(item, 5)");
    add(
        harness,
        6,
        60_000,
        i -> new Object[] {i < 4 ? "x".repeat(400_000) + i : "s" + i, null, null});
    assertThat(harness.table.get("u")[0]).isNull();

    harness.settleAt(NOON + HOUR + 120_000);
    assertThat((List<?>) harness.table.get("u")[0]).hasSize(4).first().isEqualTo("s5");
  }

  /** Adds evenly spaced events. The function gives each event's item, n and score. */
  private static void add(
      WindowHarness harness, int events, long apart, IntFunction<Object[]> cells) {
    for (int i = 0; i < events; i++) {
      long time = NOON + i * apart;
      Object[] given = cells.apply(i);
      Object[] row = {"u", "pv", Instant.ofEpochMilli(time), given[0], given[1], null, given[2]};
      harness.add(row, time, Long.MAX_VALUE);
    }
    harness.settleAt(NOON);
  }

  private static WindowHarness harness(String... aggregates) {
    String[] features = new String[aggregates.length];
    for (int i = 0; i < features.length; i++) {
      features[i] = aggregates[i] + WINDOW + " AS f" + i;
    }
    return new WindowHarness(
        ViewWindowsTest.view(features), new WindowOptions(1 << 24, 512, 1, true));
  }
}
