package dev.footfall.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class SizingTest {
  @Test
  void regionsHoldFiveGigabytesOrTakeTwoThousandWritesASecond() {
    assertThat(new Sizing(2_000_000_000, 200_000_000, Duration.ofDays(180)).lines())
        .contains("  footfall.table.event-regions: 7200", "  footfall.table.regions: 35");
    assertThat(new Sizing(1_000, 100, Duration.ofDays(1)).lines())
        .contains("  footfall.table.event-regions: 16");
  }
}
