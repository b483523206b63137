package dev.footfall.pipeline.source;

import dev.footfall.schema.EventTable;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;
import org.apache.flink.core.io.InputStatus;

/**
 * Wraps the Kafka connector's reader, and holds back the events that the {@link JoinGate} does not
 * yet admit. Their partition is paused, so only what had been fetched is held. A checkpoint has the
 * offset of the first held record, as if it had not been read.
 *
 * <p>A bounded source cannot pause a partition, because the connector fails if that has just ended.
 * Its versions end too, so it begins the partitions of joined events only when the gate has opened.
 */
final class GatedReader implements SourceReader<SourceRecord, KafkaPartitionSplit> {
  /** What a topic has to do with joins. */
  enum Role {
    NONE,
    VERSIONS,
    JOINED_EVENTS;

    static Role of(EventTable table, List<EventTable> all) {
      return table.isJoinedBy(all) ? VERSIONS : table.joins().isEmpty() ? NONE : JOINED_EVENTS;
    }
  }

  private record Held(SourceRecord.Received record, long needed) {}

  private final SourceReader<SourceRecord, KafkaPartitionSplit> reader;
  private final Function<String, Role> roles;
  private final boolean bounded;
  private final JoinGate gate;

  // These are by the split's id.
  private final Set<String> gated = new HashSet<>();
  private final Set<String> unfinishedVersions = new HashSet<>();
  private final Map<String, Queue<Held>> held = new HashMap<>();

  private final List<KafkaPartitionSplit> notBegun = new ArrayList<>();
  private final Output gatedOutput = new Output();
  private CompletableFuture<Void> available = new CompletableFuture<>();
  private boolean announced;
  private boolean noMoreSplits;
  private boolean begun;

  GatedReader(
      SourceReader<SourceRecord, KafkaPartitionSplit> reader,
      Function<String, Role> roles,
      boolean bounded,
      long marginMillis,
      int allPartitions) {
    this.reader = reader;
    this.roles = roles;
    this.bounded = bounded;
    gate = new JoinGate(marginMillis, bounded, allPartitions, () -> available.complete(null));
  }

  @Override
  public void addSplits(List<KafkaPartitionSplit> splits) {
    List<KafkaPartitionSplit> now = new ArrayList<>();
    for (KafkaPartitionSplit split : splits) {
      Role role = roles.apply(split.getTopic());
      if (role == Role.VERSIONS) {
        unfinishedVersions.add(split.splitId());
      } else if (role == Role.JOINED_EVENTS && !bounded) {
        gated.add(split.splitId());
      }
      (role == Role.JOINED_EVENTS && bounded ? notBegun : now).add(split);
    }
    if (!now.isEmpty()) {
      reader.addSplits(now);
    }
  }

  @Override
  public void notifyNoMoreSplits() {
    noMoreSplits = true;
    available.complete(null);
  }

  @Override
  public InputStatus pollNext(ReaderOutput<SourceRecord> output) throws Exception {
    if (!announced) {
      announced = true;
      output.collect(new SourceRecord.Gate(gate));
    }
    if (bounded && !begun) {
      beginWhenOpen();
    }
    if (!held.isEmpty() && releaseOne(output)) {
      return InputStatus.MORE_AVAILABLE;
    }
    gatedOutput.target = output;
    InputStatus status = reader.pollNext(gatedOutput);
    if (noMoreSplits && unfinishedVersions.isEmpty()) {
      gate.endVersions();
    }
    return status;
  }

  /** No task may end before the gate opens, because its fill may still have events to join. */
  private void beginWhenOpen() {
    if (noMoreSplits && gate.hasOpened()) {
      begun = true;
      if (!notBegun.isEmpty()) {
        reader.addSplits(List.copyOf(notBegun));
        notBegun.clear();
      }
      reader.notifyNoMoreSplits();
    }
  }

  private boolean releaseOne(ReaderOutput<SourceRecord> output) {
    for (Iterator<Map.Entry<String, Queue<Held>>> all = held.entrySet().iterator();
        all.hasNext(); ) {
      Map.Entry<String, Queue<Held>> split = all.next();
      if (gate.admits(split.getValue().element().needed())) {
        output.collect(split.getValue().remove().record());
        if (split.getValue().isEmpty()) {
          reader.pauseOrResumeSplits(List.of(), List.of(split.getKey()));
          all.remove();
          gate.setHolding(!held.isEmpty());
        }
        return true;
      }
    }
    return false;
  }

  @Override
  public CompletableFuture<Void> isAvailable() {
    boolean ready =
        !announced
            || (bounded && !begun && noMoreSplits && gate.hasOpened())
            || (noMoreSplits && unfinishedVersions.isEmpty() && !gate.versionsEnded())
            || held.values().stream().anyMatch(queue -> gate.admits(queue.element().needed()));
    available = ready ? CompletableFuture.completedFuture(null) : reader.isAvailable().copy();
    return available;
  }

  @Override
  public List<KafkaPartitionSplit> snapshotState(long checkpointId) {
    List<KafkaPartitionSplit> splits = new ArrayList<>(notBegun);
    for (KafkaPartitionSplit split : reader.snapshotState(checkpointId)) {
      Queue<Held> waiting = held.get(split.splitId());
      splits.add(
          waiting == null
              ? split
              : new KafkaPartitionSplit(
                  split.getTopicPartition(), waiting.element().record().position().offset()));
    }
    return splits;
  }

  @Override
  public void start() {
    reader.start();
  }

  @Override
  public void notifyCheckpointComplete(long checkpointId) throws Exception {
    reader.notifyCheckpointComplete(checkpointId);
  }

  @Override
  public void close() throws Exception {
    reader.close();
  }

  /** Gives each gated split an output that may hold its records. This is the per-event path. */
  @SuppressWarnings("NullAway.Init") // Each poll sets the target first.
  private final class Output extends WithoutWatermarks implements ReaderOutput<SourceRecord> {
    ReaderOutput<SourceRecord> target;

    @Override
    public void collect(SourceRecord record) {
      target.collect(record);
    }

    @Override
    public SourceOutput<SourceRecord> createOutputForSplit(String splitId) {
      return gated.contains(splitId) ? new GatedSplit(splitId) : this;
    }

    @Override
    public void releaseOutputForSplit(String splitId) {
      unfinishedVersions.remove(splitId);
    }
  }

  private final class GatedSplit extends WithoutWatermarks {
    private final String id;

    GatedSplit(String id) {
      this.id = id;
    }

    @Override
    public void collect(SourceRecord record) {
      SourceRecord.Received event = (SourceRecord.Received) record;
      long needed = gate.neededFor(event.record(), System.currentTimeMillis());
      Queue<Held> waiting = held.get(id);
      if (waiting == null && gate.admits(needed)) {
        gatedOutput.collect(record);
        return;
      } else if (waiting == null) {
        waiting = new ArrayDeque<>();
        held.put(id, waiting);
        gate.setHolding(true);
        reader.pauseOrResumeSplits(List.of(id), List.of());
      }
      waiting.add(new Held(event, needed));
    }
  }

  /** The job makes its own watermarks, and ignores the source's timestamps and idleness. */
  private abstract static class WithoutWatermarks implements SourceOutput<SourceRecord> {
    @Override
    public void collect(SourceRecord record, long timestamp) {
      collect(record);
    }

    @Override
    public void emitWatermark(Watermark watermark) {
      // Ignored.
    }

    @Override
    public void markIdle() {
      // Ignored.
    }

    @Override
    public void markActive() {
      // Ignored.
    }
  }
}
