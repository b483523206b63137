package dev.footfall.pipeline.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class RecentCountTest {
  private static final long MINUTE = 60_000;

  @Test
  void itForgetsWhatIsTenMinutesOld() {
    RecentCount count = new RecentCount();
    count.increment(100 * MINUTE);
    count.increment(100 * MINUTE);
    count.increment(105 * MINUTE);
    assertThat(count.total(110 * MINUTE - 1)).isEqualTo(3);
    assertThat(count.total(110 * MINUTE)).isEqualTo(1);

    count.increment(110 * MINUTE);
    assertThat(count.total(110 * MINUTE)).isEqualTo(2);
    assertThat(count.total(200 * MINUTE)).isZero();
  }
}
