package dev.footfall.pipeline.sink;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class SampleTimesTest {
  @Test
  void itSpansOnlyTheSamplesThatAreStillHeld() {
    SampleTimes times = new SampleTimes(3);
    assertThat(times.oldest()).isGreaterThan(times.newest());

    times.add(10);
    times.add(20);
    assertThat(List.of(times.oldest(), times.newest())).containsExactly(10L, 20L);

    times.add(30);
    times.add(40);
    assertThat(List.of(times.oldest(), times.newest())).containsExactly(20L, 40L);
  }
}
