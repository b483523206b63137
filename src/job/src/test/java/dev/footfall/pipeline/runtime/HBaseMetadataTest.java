package dev.footfall.pipeline.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.store.meta.Heartbeat;
import java.util.List;
import org.junit.jupiter.api.Test;

class HBaseMetadataTest {
  private static final List<Heartbeat> STORED =
      List.of(beat("t", 0, 50, 7_000), beat("t", 1, 5, 9_000));

  @Test
  void aRestartedTaskIsAsCurrentAsTheOneBeforeIt() {
    assertThat(HBaseMetadata.inheritCurrentAt(STORED, beat("t", 0, 60, 0)))
        .isEqualTo(beat("t", 0, 60, 7_000));
  }

  @Test
  void aReplayOrAnotherTopicIsNotCurrentAtAll() {
    assertThat(HBaseMetadata.inheritCurrentAt(STORED, beat("t", 0, 49, 0)).currentAt()).isZero();
    assertThat(HBaseMetadata.inheritCurrentAt(STORED, beat("u", 0, 60, 0)).currentAt()).isZero();
  }

  private static Heartbeat beat(String topic, int partition, long offset, long currentAt) {
    return new Heartbeat(0, topic, partition, offset, 0, 0, currentAt);
  }
}
