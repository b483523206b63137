package dev.footfall.pipeline.source;

import dev.footfall.event.Position;
import dev.footfall.store.meta.Offsets;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;
import org.apache.flink.core.io.InputStatus;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;

/**
 * Wraps the Kafka connector's reader, and adds four things to it.
 *
 * <ul>
 *   <li>It emits a {@link SourceRecord.Assigned} for each partition before any of the partition's
 *       records, so that the next operator also learns of partitions that are empty.
 *   <li>It starts each partition at a definite offset, which is never below the start offset in the
 *       pipeline's history. A consumer that had to find the offset would wait for ever on a deleted
 *       topic.
 *   <li>It moves checkpointed offsets past transaction markers. An offset that pointed at a marker
 *       would look like lost records once retention had deleted the marker.
 *   <li>It runs the checks of {@link TopicGuard}.
 * </ul>
 */
final class AnnouncingReader implements SourceReader<SourceRecord, KafkaPartitionSplit> {
  /** The placeholder that replaces a saved split of another topic. The reader ignores it. */
  static final KafkaPartitionSplit DROPPED = new KafkaPartitionSplit(new TopicPartition("", 0), 0);

  private final SourceReader<SourceRecord, KafkaPartitionSplit> reader;
  private final TopicGuard guard;
  private final TopicRoutes routes;

  /** For each partition, an offset below which nothing is left to read. */
  private final Map<TopicPartition, Long> minimumOffsets = new HashMap<>();

  private final Queue<SourceRecord> announcements = new ArrayDeque<>();
  private CompletableFuture<Void> available = new CompletableFuture<>();

  AnnouncingReader(
      SourceReader<SourceRecord, KafkaPartitionSplit> reader,
      TopicGuard guard,
      TopicRoutes routes) {
    this.routes = routes;
    this.reader = reader;
    this.guard = guard;
  }

  @Override
  public void addSplits(List<KafkaPartitionSplit> assigned) {
    Map<Integer, List<KafkaPartitionSplit>> byTable =
        assigned.stream()
            .filter(split -> !split.equals(DROPPED))
            .collect(Collectors.groupingBy(split -> routes.of(split.getTopic()).table()));
    byTable.forEach(this::addSplits);
  }

  private void addSplits(int table, List<KafkaPartitionSplit> assigned) {
    Map<Integer, Long> startOffsets = guard.startOffsets(table);
    Map<Integer, Long> endOffsets = guard.endOffsets(table);
    Map<String, Map<Integer, Long>> earliestOffsets = new HashMap<>();
    List<KafkaPartitionSplit> splits = new ArrayList<>();
    for (KafkaPartitionSplit given : assigned) {
      TopicPartition inKafka = given.getTopicPartition();
      int partition = routes.of(inKafka.topic()).topic().inLog(inKafka.partition());
      long start = Offsets.at(startOffsets, partition);
      if (start == 0 && given.getStartingOffset() == KafkaPartitionSplit.EARLIEST_OFFSET) {
        start =
            Offsets.at(
                earliestOffsets.computeIfAbsent(inKafka.topic(), guard::earliestOffsets),
                inKafka.partition());
      }
      advanceTo(inKafka, start);

      KafkaPartitionSplit split = advanced(given);
      splits.add(split);
      announcements.add(
          new SourceRecord.Assigned(
              table,
              inKafka.topic(),
              new Position(partition, split.getStartingOffset()),
              Offsets.at(endOffsets, partition),
              offset -> advanceTo(inKafka, offset)));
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
      OffsetOutOfRangeException outOfRange =
          ExceptionUtils.throwableOfType(e, OffsetOutOfRangeException.class);
      throw outOfRange == null ? e : guard.failureFor(outOfRange);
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

  private void advanceTo(TopicPartition partition, long offset) {
    minimumOffsets.merge(partition, offset, Math::max);
  }

  private KafkaPartitionSplit advanced(KafkaPartitionSplit split) {
    long offset = minimumOffsets.getOrDefault(split.getTopicPartition(), Long.MIN_VALUE);
    return offset <= split.getStartingOffset()
        ? split
        : new KafkaPartitionSplit(
            split.getTopicPartition(),
            offset,
            split.getStoppingOffset().orElse(KafkaPartitionSplit.NO_STOPPING_OFFSET));
  }
}
