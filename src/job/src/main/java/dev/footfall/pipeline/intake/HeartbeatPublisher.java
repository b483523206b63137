package dev.footfall.pipeline.intake;

import dev.footfall.FootfallException;
import dev.footfall.config.Settings;
import dev.footfall.feature.Definitions;
import dev.footfall.pipeline.runtime.ViewClock;
import dev.footfall.store.Store;
import dev.footfall.store.meta.Heartbeat;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Stores a task's heartbeats once their checkpoint is complete, without holding the task up. */
final class HeartbeatPublisher implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(HeartbeatPublisher.class);

  private final Definitions definitions;
  private final Settings settings;
  private final NavigableMap<Long, List<Heartbeat>> pending = new TreeMap<>();
  private @Nullable Thread writer;

  HeartbeatPublisher(Definitions definitions, Settings settings) {
    this.definitions = definitions;
    this.settings = settings;
  }

  void snapshot(
      long checkpoint, Map<Integer, PartitionProgress> partitions, ViewClock.Anchor clock) {
    String topic = definitions.events().topic();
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
    if (beats != null && !beats.isEmpty() && (writer == null || !writer.isAlive())) {
      writer = new Thread(() -> write(beats), "footfall-heartbeat");
      writer.setDaemon(true);
      writer.start();
    }
  }

  @Override
  public void close() {
    if (writer != null) {
      writer.interrupt();
    }
  }

  /**
   * A task that does not yet know how current it is, is as current as an earlier one that had read
   * no further. So a short stop makes no feature stale, and a long one does until the backlog is
   * read.
   */
  static Heartbeat following(List<Heartbeat> stored, Heartbeat beat) {
    long currentAt =
        stored.stream()
            .filter(
                old ->
                    old.topic().equals(beat.topic())
                        && old.partition() == beat.partition()
                        && old.offset() <= beat.offset())
            .mapToLong(Heartbeat::currentAt)
            .reduce(beat.currentAt(), Math::max);
    return new Heartbeat(
        beat.topic(), beat.partition(), beat.offset(), beat.clock(), beat.clockAt(), currentAt);
  }

  private void write(List<Heartbeat> beats) {
    try (Store store = Store.open(settings)) {
      List<Heartbeat> stored =
          beats.stream().anyMatch(beat -> beat.currentAt() == 0)
              ? store.catalog().heartbeats(definitions.pipeline())
              : List.of();
      for (Heartbeat beat : beats) {
        store.catalog().recordHeartbeat(definitions.pipeline(), following(stored, beat));
      }
    } catch (FootfallException | CancellationException e) {
      LOG.warn("The heartbeat waits for the next checkpoint. {}", e.getMessage());
    }
  }
}
