package dev.footfall.pipeline.intake;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.pipeline.runtime.InMemoryMetadata;
import dev.footfall.pipeline.runtime.SamplePipeline;
import dev.footfall.pipeline.runtime.ViewClock;
import dev.footfall.pipeline.source.LogPartition;
import dev.footfall.store.meta.Heartbeat;
import java.util.Map;
import org.junit.jupiter.api.Test;

class HeartbeatPublisherTest {
  @Test
  void onlyTheOffsetsOfACompletedCheckpointArePublished() {
    InMemoryMetadata metadata = new InMemoryMetadata();
    HeartbeatPublisher publisher = new HeartbeatPublisher(SamplePipeline.DEFINITIONS, metadata);
    for (long checkpoint = 1; checkpoint <= 3; checkpoint++) {
      publisher.snapshot(
          checkpoint,
          Map.of(new LogPartition(0, 4), new PartitionProgress(100 * checkpoint, 0)),
          new ViewClock.Anchor(7_000, 8_000));
    }
    assertThat(metadata.heartbeats).isEmpty();

    publisher.complete(2);
    publisher.complete(1);

    assertThat(metadata.heartbeats)
        .containsExactly(new Heartbeat(0, "shop", 4, 200, 7_000, 8_000, 0));
  }
}
