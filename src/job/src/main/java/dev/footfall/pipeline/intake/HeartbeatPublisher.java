package dev.footfall.pipeline.intake;

import dev.footfall.feature.Definitions;
import dev.footfall.pipeline.runtime.JobMetadata;
import dev.footfall.pipeline.runtime.ViewClock;
import dev.footfall.pipeline.source.LogPartition;
import dev.footfall.store.meta.Heartbeat;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Publishes one heartbeat for each of a task's partitions after every checkpoint. A heartbeat
 * promises that HBase has everything below its offset. That is known only when the checkpoint
 * completes, so the heartbeats are captured at the snapshot and held until then.
 */
final class HeartbeatPublisher {
  private final Definitions definitions;
  private final JobMetadata metadata;
  private final NavigableMap<Long, List<Heartbeat>> pending = new TreeMap<>();

  HeartbeatPublisher(Definitions definitions, JobMetadata metadata) {
    this.definitions = definitions;
    this.metadata = metadata;
  }

  void snapshot(
      long checkpoint, Map<LogPartition, PartitionProgress> partitions, ViewClock.Anchor clock) {
    List<Heartbeat> beats = new ArrayList<>();
    partitions.forEach(
        (partition, progress) ->
            beats.add(
                new Heartbeat(
                    definitions.tableIds().get(partition.table()),
                    definitions.tables().get(partition.table()).topic(),
                    partition.partition(),
                    progress.nextOffset,
                    clock.instant(),
                    clock.wall(),
                    Math.max(0, progress.currentAt()))));
    pending.put(checkpoint, beats);
  }

  void complete(long checkpoint) {
    List<Heartbeat> beats = pending.get(checkpoint);
    pending.headMap(checkpoint, true).clear();
    if (beats != null && !beats.isEmpty()) {
      metadata.publishHeartbeats(beats);
    }
  }
}
