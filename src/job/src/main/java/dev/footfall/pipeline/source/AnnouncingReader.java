package dev.footfall.pipeline.source;

import dev.footfall.event.Position;
import dev.footfall.store.meta.Offsets;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;
import org.apache.flink.core.io.InputStatus;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;

/**
 * A Kafka reader that announces each partition before its records, if it has any. It starts no
 * partition below the pipeline's start, and saves its offsets past commit markers.
 */
final class AnnouncingReader implements SourceReader<SourceRecord, KafkaPartitionSplit> {
  /** What a saved split of another topic is read as. */
  static final KafkaPartitionSplit DROPPED = new KafkaPartitionSplit(new TopicPartition("", 0), 0);

  private final SourceReader<SourceRecord, KafkaPartitionSplit> reader;
  private final TopicGuard guard;

  /** By partition, an offset below which nothing is left to read. */
  private final Map<Integer, Long> passed = new HashMap<>();

  private final Queue<SourceRecord> announcements = new ArrayDeque<>();
  private CompletableFuture<Void> available = new CompletableFuture<>();

  AnnouncingReader(SourceReader<SourceRecord, KafkaPartitionSplit> reader, TopicGuard guard) {
    this.reader = reader;
    this.guard = guard;
  }

  @Override
  public void addSplits(List<KafkaPartitionSplit> assigned) {
    List<KafkaPartitionSplit> own =
        assigned.stream().filter(split -> !split.equals(DROPPED)).toList();
    if (own.isEmpty()) {
      return;
    }
    guard.floor().forEach(this::pass);
    Map<Integer, Long> ends = guard.ends();
    List<KafkaPartitionSplit> splits = own.stream().map(this::advanced).toList();
    for (KafkaPartitionSplit split : splits) {
      int partition = split.getPartition();
      announcements.add(
          new SourceRecord.Assigned(
              new Position(partition, split.getStartingOffset()),
              Offsets.at(ends, partition),
              offset -> pass(partition, offset)));
    }
    reader.addSplits(splits);
    available.complete(null);
  }

  @Override
  public InputStatus pollNext(ReaderOutput<SourceRecord> output) throws Exception {
    while (!announcements.isEmpty()) {
      output.collect(announcements.remove());
    }
    guard.beforePoll();
    try {
      return reader.pollNext(output);
    } catch (RuntimeException e) {
      OffsetOutOfRangeException gone =
          ExceptionUtils.throwableOfType(e, OffsetOutOfRangeException.class);
      throw gone == null ? e : guard.missing(gone);
    }
  }

  @Override
  public CompletableFuture<Void> isAvailable() {
    available =
        announcements.isEmpty()
            ? reader.isAvailable().copy()
            : CompletableFuture.completedFuture(null);
    return available;
  }

  @Override
  public void start() {
    reader.start();
  }

  @Override
  public List<KafkaPartitionSplit> snapshotState(long checkpointId) {
    return reader.snapshotState(checkpointId).stream().map(this::advanced).toList();
  }

  @Override
  public void notifyNoMoreSplits() {
    reader.notifyNoMoreSplits();
  }

  @Override
  public void notifyCheckpointComplete(long checkpointId) throws Exception {
    reader.notifyCheckpointComplete(checkpointId);
  }

  @Override
  public void close() throws Exception {
    try (guard) {
      reader.close();
    }
  }

  private void pass(int partition, long offset) {
    if (offset > 0) {
      passed.merge(partition, offset, Math::max);
    }
  }

  private KafkaPartitionSplit advanced(KafkaPartitionSplit split) {
    long offset = passed.getOrDefault(split.getPartition(), Long.MIN_VALUE);
    return offset <= split.getStartingOffset()
        ? split
        : new KafkaPartitionSplit(
            split.getTopicPartition(),
            offset,
            split.getStoppingOffset().orElse(KafkaPartitionSplit.NO_STOPPING_OFFSET));
  }
}
