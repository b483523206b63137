package dev.footfall.pipeline.view;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ViewClockTest {
  private final ViewClock clock = new ViewClock(new ViewClock.Anchor(1_000, 50_000));

  @Test
  void aLowerWatermarkAfterARestoreDoesNotTakeItBack() {
    clock.watermark(400, 60_000);
    assertThat(clock.read(60_000)).isEqualTo(1_000);
  }

  @Test
  void theWatermarkOfADrainIsIgnored() {
    clock.watermark(Long.MAX_VALUE, 60_000);
    assertThat(clock.read(60_000)).isEqualTo(1_000);
  }

  @Test
  void itKeepsTheWallClocksPaceOnlyWhileQuiet() {
    clock.setQuiet(true);
    assertThat(clock.read(50_700)).isEqualTo(1_700);
    clock.setQuiet(false);
    assertThat(clock.read(99_000)).isEqualTo(1_700);
  }

  @Test
  void itNeverPacesPastTheWallClock() {
    clock.watermark(60_500, 60_000);
    clock.setQuiet(true);
    assertThat(clock.read(60_200)).isEqualTo(60_500);
    assertThat(clock.read(61_000)).isEqualTo(61_000);
  }

  @Test
  void aBoundedRunEndsAtTheLatestOfItsSourcesInstants() {
    clock.watermark(Math.min(ViewClock.endingAt(7_000), ViewClock.endingAt(3_000)), 60_000);
    assertThat(clock.read(60_000)).isEqualTo(7_000);
  }
}
