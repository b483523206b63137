package dev.footfall.pipeline.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ViewClockTest {
  private final ViewClock clock = new ViewClock(new ViewClock.Anchor(1_000, 50_000));

  @Test
  void aLowerWatermarkAfterARestoreDoesNotTakeItBack() {
    clock.watermark(400, 60_000);
    assertThat(clock.read()).isEqualTo(1_000);
  }

  @Test
  void theWatermarkOfADrainIsIgnored() {
    clock.watermark(Long.MAX_VALUE, 60_000);
    assertThat(clock.read()).isEqualTo(1_000);
  }

  @Test
  void itsLagGrowsWhileNoWatermarkComes() {
    assertThat(clock.lag(9_000, 8_000)).isEqualTo(8_000);
    assertThat(new ViewClock(ViewClock.Anchor.NONE).lag(9_000, 8_000)).isEqualTo(1_000);
  }

  @Test
  void aBoundedRunEndsAtTheLatestOfItsSourcesInstants() {
    clock.watermark(Math.min(ViewClock.endingAt(7_000), ViewClock.endingAt(3_000)), 60_000);
    assertThat(clock.read()).isEqualTo(7_000);
  }
}
