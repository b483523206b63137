package dev.footfall.pipeline.source;

import dev.footfall.pipeline.wire.Texts;
import dev.footfall.store.meta.StoredStream;
import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.apache.flink.connector.kafka.source.enumerator.KafkaSourceEnumState;
import org.apache.flink.connector.kafka.source.enumerator.KafkaSourceEnumStateSerializer;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplitSerializer;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/**
 * Wraps a serializer of the Kafka source's state, and stores each topic's origin with the state. An
 * origin identifies one topic from its creation to its deletion.
 *
 * <p>If no table reads a topic any more, or if it was deleted and recreated, its saved offsets are
 * meaningless. This serializer drops them on restore.
 *
 * @param topicsOf gives the topics of which a state has partitions
 * @param filter returns a state with only the partitions of the topics that pass a test
 */
record OriginSerializer<T>(
    SimpleVersionedSerializer<T> connector,
    List<SourceStart> tables,
    Function<T, Set<String>> topicsOf,
    BiFunction<T, Predicate<String>, T> filter)
    implements SimpleVersionedSerializer<T> {
  /**
   * This number is added to the connector's own version. State in savepoint format 1 has the
   * connector's version alone, and no origin.
   */
  private static final int WITH_ORIGIN = 1_000;

  static OriginSerializer<KafkaPartitionSplit> ofSplits(List<SourceStart> tables) {
    return new OriginSerializer<>(
        new KafkaPartitionSplitSerializer(),
        tables,
        split -> Set.of(split.getTopic()),
        (split, kept) -> kept.test(split.getTopic()) ? split : AnnouncingReader.DROPPED);
  }

  /**
   * The partitions that a restored enumerator finds count as initial ones, so that a new table
   * starts where its history says.
   */
  static OriginSerializer<KafkaSourceEnumState> ofEnumerator(List<SourceStart> tables) {
    return new OriginSerializer<>(
        new KafkaSourceEnumStateSerializer(),
        tables,
        state ->
            state.partitions().stream()
                .map(each -> each.topicPartition().topic())
                .collect(Collectors.toSet()),
        (state, kept) ->
            new KafkaSourceEnumState(
                state.partitions().stream()
                    .filter(each -> kept.test(each.topicPartition().topic()))
                    .collect(Collectors.toSet()),
                false));
  }

  @Override
  public int getVersion() {
    return WITH_ORIGIN + connector.getVersion();
  }

  @Override
  public byte[] serialize(T state) throws IOException {
    Set<String> topics = topicsOf.apply(state);
    ByteWriter out = new ByteWriter().writeUnsigned(topics.size());
    for (String topic : topics) {
      Texts.write(topic, out);
      Texts.write(originOf(topic).orElse(""), out);
    }
    return out.write(connector.serialize(state)).toArray();
  }

  @Override
  public T deserialize(int version, byte[] bytes) throws IOException {
    if (version < WITH_ORIGIN) {
      return retain(connector.deserialize(version, bytes), StoredStream::layout1Origin);
    }
    ByteReader in = ByteReader.of(bytes);
    Map<String, String> saved = new HashMap<>();
    for (int left = in.readCount(); left > 0; left--) {
      saved.put(Texts.read(in), Texts.read(in));
    }
    return retain(
        connector.deserialize(version - WITH_ORIGIN, in.readRest()),
        topic -> saved.getOrDefault(topic, ""));
  }

  private T retain(T state, UnaryOperator<String> savedOrigin) {
    return filter.apply(
        state, topic -> originOf(topic).filter(savedOrigin.apply(topic)::equals).isPresent());
  }

  private Optional<String> originOf(String topic) {
    return tables.stream()
        .filter(table -> table.subscription().matches(topic))
        .findFirst()
        .map(table -> table.originOf(topic));
  }
}
