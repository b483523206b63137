package dev.footfall.mirror;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.schema.Profile;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

class SentBatchesTest {
  @Test
  void smallWritesOfWideRowsDoNotPileUpBehindAStuckBatch() {
    assertThat(dropsBehindAStuckBatch(2)).isFalse();
    assertThat(dropsBehindAStuckBatch(500)).isTrue();
  }

  private static boolean dropsBehindAStuckBatch(int features) {
    SentBatches batches = new SentBatches();
    var unused = batches.sending(1, 400);
    Profile row = new Profile(List.of("ann"), 0, new Object[features], null);
    for (long timestamp = 2; timestamp < 22; timestamp++) {
      batches.sending(timestamp, 400_000).acknowledged(Collections.nCopies(1_000, row), 1 << 20);
    }
    return batches.take().afterLoss();
  }
}
