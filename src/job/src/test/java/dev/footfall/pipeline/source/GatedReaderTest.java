package dev.footfall.pipeline.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.event.Envelope;
import dev.footfall.event.Position;
import dev.footfall.event.RawRecord;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;
import org.apache.flink.core.io.InputStatus;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class GatedReaderTest {
  private static final long HOUR = 3_600_000;
  private static final List<String> TOPICS = List.of("items", "clicks", "others");
  private static final List<GatedReader.Role> ROLES =
      List.of(GatedReader.Role.VERSIONS, GatedReader.Role.JOINED_EVENTS, GatedReader.Role.NONE);

  private final Fetched kafka = new Fetched();
  private final List<String> emitted = new ArrayList<>();
  private GatedReader reader;
  private JoinGate gate;

  @Test
  void holdsJoinedEventsAloneAndCheckpointsThemAsUnread() throws Exception {
    open(false, HOUR);
    for (String topic : List.of("clicks", "clicks", "items", "others")) {
      kafka.add(topic, RawRecord.of(null));
    }

    assertThat(poll()).containsExactly("items 0", "others 0");
    assertThat(kafka.paused).containsExactly("clicks-0");
    assertThat(checkpoint()).isEqualTo(Map.of("items", 1L, "clicks", 0L, "others", 1L));

    CompletableFuture<Void> available = reader.isAvailable();
    assertThat(available).isNotDone();
    gate.advance(System.currentTimeMillis());
    assertThat(available).isDone();
    kafka.add("clicks", RawRecord.of(null));
    assertThat(poll()).containsExactly("clicks 0", "clicks 1", "clicks 2");
    assertThat(kafka.paused).isEmpty();
    assertThat(checkpoint()).containsEntry("clicks", 3L);
  }

  @Test
  void trustsNoProgressFromBeforeItsStart() throws Exception {
    open(false, HOUR);
    gate.advance(System.currentTimeMillis() - HOUR / 2);
    kafka.add("clicks", RawRecord.of(null));

    assertThat(poll()).isEmpty();
  }

  @Test
  void closesAgainWhenTheJoinsFallBehindTheMargin() throws Exception {
    open(false, 1);
    gate.advance(System.currentTimeMillis());
    Thread.sleep(5);
    kafka.add("clicks", RawRecord.of(null));

    assertThat(poll()).isEmpty();
  }

  @Test
  void anEventFromAFileWaitsForAllThatWasSentBeforeIt() throws Exception {
    open(false, HOUR);
    gate.advance(System.currentTimeMillis());
    Thread.sleep(5);
    Envelope sent = new Envelope(null, List.of(), System.currentTimeMillis(), null);
    kafka.add("clicks", RawRecord.of(null).withEnvelope(sent));
    kafka.add("clicks", new RawRecord(null, "clicks.csv:1", null).withEnvelope(sent));

    assertThat(poll()).containsExactly("clicks 0");
    gate.advance(sent.timestamp());
    assertThat(poll()).containsExactly("clicks 1");
  }

  @Test
  void aBoundedSourceBeginsJoinedEventsAndEndsOnlyOnceTheGateIsOpen() throws Exception {
    open(true, HOUR);
    reader.notifyNoMoreSplits();
    poll();
    assertThat(gate.versionsEnded()).isFalse();

    kafka.steps.add(output -> output.releaseOutputForSplit("items-0"));
    poll();
    assertThat(gate.versionsEnded()).isTrue();
    assertThat(kafka.offsets).containsOnlyKeys("items", "others");
    assertThat(checkpoint()).containsKey("clicks");
    assertThat(kafka.noMoreSplits).isFalse();

    gate.advance(System.currentTimeMillis());
    poll();
    assertThat(kafka.offsets).containsKey("clicks");
    assertThat(kafka.noMoreSplits).isTrue();
  }

  private void open(boolean bounded, long margin) throws Exception {
    reader = new GatedReader(kafka, topic -> ROLES.get(TOPICS.indexOf(topic)), bounded, margin, 1);
    reader.addSplits(TOPICS.stream().map(topic -> split(topic, 0)).toList());
    poll();
  }

  private List<String> poll() throws Exception {
    emitted.clear();
    while (reader.pollNext(new Output()) == InputStatus.MORE_AVAILABLE) {
      Thread.onSpinWait();
    }
    return emitted;
  }

  private Map<String, Long> checkpoint() {
    return reader.snapshotState(1).stream()
        .collect(
            Collectors.toMap(
                KafkaPartitionSplit::getTopic, KafkaPartitionSplit::getStartingOffset));
  }

  private static KafkaPartitionSplit split(String topic, long offset) {
    return new KafkaPartitionSplit(new TopicPartition(topic, 0), offset);
  }

  private final class Output implements ReaderOutput<SourceRecord> {
    @Override
    public void collect(SourceRecord record) {
      if (record instanceof SourceRecord.Received received) {
        emitted.add(TOPICS.get(received.table()) + " " + received.position().offset());
      } else {
        gate = ((SourceRecord.Gate) record).gate();
      }
    }

    @Override
    public void collect(SourceRecord record, long timestamp) {
      collect(record);
    }

    @Override
    public void emitWatermark(Watermark watermark) {}

    @Override
    public void markIdle() {}

    @Override
    public void markActive() {}

    @Override
    public SourceOutput<SourceRecord> createOutputForSplit(String splitId) {
      return this;
    }

    @Override
    public void releaseOutputForSplit(String splitId) {}
  }

  /** Like the connector's reader, it emits what it has fetched even if the split is paused. */
  private static final class Fetched implements SourceReader<SourceRecord, KafkaPartitionSplit> {
    final Queue<Consumer<ReaderOutput<SourceRecord>>> steps = new ArrayDeque<>();
    final Map<String, Long> offsets = new LinkedHashMap<>();
    final Set<String> paused = new HashSet<>();
    boolean noMoreSplits;

    void add(String topic, RawRecord record) {
      steps.add(
          output -> {
            Position position = new Position(0, offsets.merge(topic, 1L, Long::sum) - 1);
            output
                .createOutputForSplit(topic + "-0")
                .collect(new SourceRecord.Received(TOPICS.indexOf(topic), record, position, 0), 0);
          });
    }

    @Override
    public InputStatus pollNext(ReaderOutput<SourceRecord> output) {
      if (steps.isEmpty()) {
        return InputStatus.NOTHING_AVAILABLE;
      }
      steps.remove().accept(output);
      return InputStatus.MORE_AVAILABLE;
    }

    @Override
    public List<KafkaPartitionSplit> snapshotState(long checkpoint) {
      return offsets.entrySet().stream()
          .map(each -> split(each.getKey(), each.getValue()))
          .toList();
    }

    @Override
    public void addSplits(List<KafkaPartitionSplit> splits) {
      splits.forEach(split -> offsets.put(split.getTopic(), split.getStartingOffset()));
    }

    @Override
    public void pauseOrResumeSplits(Collection<String> pause, Collection<String> resume) {
      paused.addAll(pause);
      paused.removeAll(resume);
    }

    @Override
    public void notifyNoMoreSplits() {
      noMoreSplits = true;
    }

    @Override
    public CompletableFuture<Void> isAvailable() {
      return new CompletableFuture<>();
    }

    @Override
    public void start() {}

    @Override
    public void close() {}
  }
}
