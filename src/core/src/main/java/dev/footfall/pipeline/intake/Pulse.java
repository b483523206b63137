package dev.footfall.pipeline.intake;

import dev.footfall.FootfallException;
import dev.footfall.config.Settings;
import dev.footfall.feature.Definitions;
import dev.footfall.pipeline.view.ViewClock;
import dev.footfall.store.Heartbeat;
import dev.footfall.store.Store;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Stores a task's heartbeats once their checkpoint is complete, without holding the task up. */
final class Pulse implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Pulse.class);

  private final Definitions definitions;
  private final Settings settings;
  private final NavigableMap<Long, List<Heartbeat>> pending = new TreeMap<>();
  private @Nullable Thread writer;

  Pulse(Definitions definitions, Settings settings) {
    this.definitions = definitions;
    this.settings = settings;
  }

  void snapshot(
      long checkpoint, Map<Integer, Long> offsets, ViewClock.Anchor clock, long currentAt) {
    String topic = definitions.events().topic();
    pending.put(
        checkpoint,
        offsets.entrySet().stream()
            .map(
                next ->
                    new Heartbeat(
                        topic,
                        next.getKey(),
                        next.getValue(),
                        clock.instant(),
                        clock.wall(),
                        currentAt))
            .toList());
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

  private void write(List<Heartbeat> beats) {
    try (Store store = Store.open(settings)) {
      beats.forEach(beat -> store.catalog().recordHeartbeat(definitions.pipeline(), beat));
    } catch (FootfallException | CancellationException e) {
      LOG.warn("The heartbeat waits for the next checkpoint. {}", e.getMessage());
    }
  }
}
