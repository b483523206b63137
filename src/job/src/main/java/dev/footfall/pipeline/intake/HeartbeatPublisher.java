package dev.footfall.pipeline.intake;

import dev.footfall.pipeline.runtime.JobMetadata;
import dev.footfall.pipeline.runtime.ViewClock;
import dev.footfall.store.meta.Heartbeat;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Stores a task's heartbeats once their checkpoint is complete, without holding the task up. */
final class HeartbeatPublisher {
  private final String topic;
  private final JobMetadata metadata;
  private final NavigableMap<Long, List<Heartbeat>> pending = new TreeMap<>();

  HeartbeatPublisher(String topic, JobMetadata metadata) {
    this.topic = topic;
    this.metadata = metadata;
  }

  void snapshot(
      long checkpoint, Map<Integer, PartitionProgress> partitions, ViewClock.Anchor clock) {
    List<Heartbeat> beats = new ArrayList<>();
    partitions.forEach(
        (number, at) ->
            beats.add(
                new Heartbeat(
                    topic,
                    number,
                    at.nextOffset,
                    clock.instant(),
                    clock.wall(),
                    Math.max(0, at.currentAt()))));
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
