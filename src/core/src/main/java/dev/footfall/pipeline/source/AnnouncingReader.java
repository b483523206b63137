package dev.footfall.pipeline.source;

import static java.util.stream.Collectors.joining;

import dev.footfall.FootfallException;
import dev.footfall.event.Position;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;

/** A Kafka reader that announces each partition before its records, if it has any. */
final class AnnouncingReader implements SourceReader<Delivery, KafkaPartitionSplit> {
  private final SourceReader<Delivery, KafkaPartitionSplit> reader;
  private final Queue<Delivery> announcements = new ArrayDeque<>();
  private CompletableFuture<Void> available = new CompletableFuture<>();

  AnnouncingReader(SourceReader<Delivery, KafkaPartitionSplit> reader) {
    this.reader = reader;
  }

  @Override
  public void addSplits(List<KafkaPartitionSplit> splits) {
    for (KafkaPartitionSplit split : splits) {
      announcements.add(
          new Delivery.Assigned(new Position(split.getPartition(), split.getStartingOffset())));
    }
    reader.addSplits(splits);
    available.complete(null);
  }

  @Override
  public InputStatus pollNext(ReaderOutput<Delivery> output) throws Exception {
    while (!announcements.isEmpty()) {
      output.collect(announcements.remove());
    }
    try {
      return reader.pollNext(output);
    } catch (RuntimeException e) {
      OffsetOutOfRangeException gone =
          ExceptionUtils.throwableOfType(e, OffsetOutOfRangeException.class);
      throw gone == null ? e : new SuppressRestartsException(recordsGone(gone));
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
    return reader.snapshotState(checkpointId);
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
    reader.close();
  }

  /** No restart can mend this, and skipping ahead would lose events in silence. */
  private static FootfallException recordsGone(OffsetOutOfRangeException cause) {
    String places =
        cause.offsetOutOfRangePartitions().entrySet().stream()
            .map(entry -> "offset " + entry.getValue() + " of " + entry.getKey())
            .sorted()
            .collect(joining(", "));
    return new FootfallException(
        "Kafka no longer has "
            + places
            + ", where the job must go on: retention has taken unread records, or the topic was made anew. To go on without them, use `footfall run --fresh`, which rebuilds from the stored events and what Kafka still has. Then raise the topic's retention. If it was made anew, first read docs/guarantees.md.",
        cause);
  }
}
