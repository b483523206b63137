package dev.footfall.pipeline.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.schema.Subscription;
import dev.footfall.store.meta.StoredStream;
import dev.footfall.store.meta.TableKey;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.connector.kafka.source.enumerator.KafkaSourceEnumState;
import org.apache.flink.connector.kafka.source.enumerator.KafkaSourceEnumStateSerializer;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplitSerializer;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class OriginSerializerTest {
  private static final SourceStart CLICKS = table("clicks", "c", Map.of());
  private static final SourceStart ORDERS = table("eu;us", "o", Map.of());
  private static final List<SourceStart> SAVED = List.of(CLICKS, ORDERS);
  private static final List<String> TOPICS = List.of("clicks", "eu", "us");

  @Test
  void offsetsSurviveANewTableANewOrderAndAPattern() throws IOException {
    assertKept(
        List.of(table("refunds", "r", Map.of()), table("/../", "o", Map.of()), CLICKS),
        "clicks",
        "eu",
        "us");
  }

  @Test
  void theOffsetsOfATopicThatNoTableReadsAreDropped() throws IOException {
    assertKept(List.of(table("us", "o", Map.of())), "us");
  }

  @Test
  void theOffsetsOfARecreatedTopicAreDropped() throws IOException {
    assertKept(List.of(table("clicks", "recreated", Map.of()), ORDERS), "eu", "us");
    assertKept(List.of(CLICKS, table("eu;us", "o", Map.of("eu", 1L))), "clicks", "us");
  }

  @Test
  void aTopicThatMovesToAnotherTableLosesItsOffsets() throws IOException {
    assertKept(
        List.of(table("clicks;eu", "c", Map.of()), table("us", "o", Map.of())), "clicks", "us");
  }

  @Test
  void format1BelongsToTheOriginOfLayout1() throws IOException {
    List<SourceStart> now =
        List.of(ORDERS, table("clicks", StoredStream.layout1Origin("clicks"), Map.of()));
    KafkaPartitionSplit split = split("clicks");
    KafkaSourceEnumState assigned =
        new KafkaSourceEnumState(Set.of(split.getTopicPartition()), Set.of(), true);

    assertThat(restore(split, new KafkaPartitionSplitSerializer(), OriginSerializer.ofSplits(now)))
        .isEqualTo(split);
    assertThat(
            restore(split, new KafkaPartitionSplitSerializer(), OriginSerializer.ofSplits(SAVED)))
        .isEqualTo(AnnouncingReader.DROPPED);
    assertThat(
            restore(
                    assigned,
                    new KafkaSourceEnumStateSerializer(),
                    OriginSerializer.ofEnumerator(now))
                .assignedPartitions())
        .containsExactly(split.getTopicPartition());
  }

  /** The readers and the enumerator must agree, or a partition is read twice or never. */
  private static void assertKept(List<SourceStart> now, String... topics) throws IOException {
    for (String topic : TOPICS) {
      assertThat(
              restore(
                  split(topic), OriginSerializer.ofSplits(SAVED), OriginSerializer.ofSplits(now)))
          .isEqualTo(List.of(topics).contains(topic) ? split(topic) : AnnouncingReader.DROPPED);
    }
    Set<TopicPartition> all =
        Set.copyOf(TOPICS.stream().map(topic -> split(topic).getTopicPartition()).toList());
    KafkaSourceEnumState restored =
        restore(
            new KafkaSourceEnumState(all, Set.of(), true),
            OriginSerializer.ofEnumerator(SAVED),
            OriginSerializer.ofEnumerator(now));
    assertThat(restored.assignedPartitions())
        .map(TopicPartition::topic)
        .containsExactlyInAnyOrder(topics);
    assertThat(restored.initialDiscoveryFinished()).isFalse();
  }

  private static <T> T restore(
      T state, SimpleVersionedSerializer<T> writer, SimpleVersionedSerializer<T> reader)
      throws IOException {
    return reader.deserialize(writer.getVersion(), writer.serialize(state));
  }

  private static KafkaPartitionSplit split(String topic) {
    return new KafkaPartitionSplit(new TopicPartition(topic, 3), 42);
  }

  private static SourceStart table(String topics, String origin, Map<String, Long> deleted) {
    return new SourceStart(
        new Subscription(topics),
        Map.of(),
        origin,
        List.of(),
        deleted,
        TableKey.first("main"),
        true,
        false);
  }
}
