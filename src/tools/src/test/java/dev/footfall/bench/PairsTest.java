package dev.footfall.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class PairsTest {
  @Test
  void aMachineThatSlowsDownSteadilyDoesNotChangeTheRatio() throws InterruptedException {
    AtomicInteger slowness = new AtomicInteger();

    Pairs pairs =
        Pairs.take(
            Duration.ZERO,
            () -> 9.0 * slowness.incrementAndGet(),
            () -> 10.0 * slowness.incrementAndGet());

    assertThat(pairs.ratio()).isCloseTo(0.9, within(1e-9));
  }

  @Test
  void againstASteadyCostTheErrorIsThatOfTheMeanRatio() {
    Pairs pairs = new Pairs(List.of(8.0, 10.0), List.of(10.0, 10.0));

    assertThat(pairs.error()).isCloseTo(0.1, within(1e-9));
  }
}
