package dev.footfall.pipeline.topic;

import dev.footfall.config.Settings;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** Reads the committed records that a topic holds now, outside any consumer group. */
public final class TopicScan {
  private static final Duration POLL = Duration.ofMillis(100);
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  private TopicScan() {}

  /** A missing topic has no records. */
  public static void forEach(
      String topic, Settings settings, Consumer<ConsumerRecord<byte[], byte[]>> action) {
    newest(topic, settings, Long.MAX_VALUE, action);
  }

  /** The same for about so many of its last records, with an equal share from each partition. */
  public static void newest(
      String topic,
      Settings settings,
      long records,
      Consumer<ConsumerRecord<byte[], byte[]>> action) {
    scan(
        topic,
        settings,
        (partition, end, partitions) -> new long[] {end - 1 - records / partitions, end},
        action);
  }

  /**
   * The same for up to so many records of each partition that {@code from} names, from that offset
   * on.
   */
  public static void from(
      String topic,
      Settings settings,
      Map<Integer, Long> from,
      int records,
      Consumer<ConsumerRecord<byte[], byte[]>> action) {
    scan(
        topic,
        settings,
        (partition, end, partitions) -> {
          long first = from.getOrDefault(partition, end);
          return new long[] {first, Math.min(end, first + records)};
        },
        action);
  }

  /** Chooses a partition's first offset to read, and the one after its last. */
  private interface Range {
    long[] of(int partition, long end, int partitions);
  }

  private static void scan(
      String topic,
      Settings settings,
      Range range,
      Consumer<ConsumerRecord<byte[], byte[]>> action) {
    ByteArrayDeserializer bytes = new ByteArrayDeserializer();
    try (KafkaConsumer<byte[], byte[]> consumer =
        new KafkaConsumer<>(properties(settings), bytes, bytes)) {
      List<TopicPartition> partitions =
          consumer.partitionsFor(topic, PATIENCE).stream()
              .map(partition -> new TopicPartition(topic, partition.partition()))
              .toList();
      consumer
          .endOffsets(partitions, PATIENCE)
          .forEach(
              (partition, end) -> {
                long[] offsets = range.of(partition.partition(), end, partitions.size());
                read(consumer, partition, offsets[0], offsets[1], action);
              });
    } catch (KafkaException e) {
      throw KafkaFailure.of("read " + topic, settings, e);
    }
  }

  private static void read(
      KafkaConsumer<byte[], byte[]> consumer,
      TopicPartition partition,
      long from,
      long end,
      Consumer<ConsumerRecord<byte[], byte[]>> action) {
    consumer.assign(List.of(partition));
    long at = Math.max(from, consumer.position(partition, PATIENCE));
    consumer.seek(partition, at);
    long moved = System.nanoTime();
    while (at < end) {
      consumer.poll(POLL).records(partition).stream()
          .filter(record -> record.offset() < end)
          .forEach(action);
      long next = consumer.position(partition, PATIENCE);
      if (next > at) {
        at = next;
        moved = System.nanoTime();
      } else if (System.nanoTime() - moved > PATIENCE.toNanos()) {
        throw new org.apache.kafka.common.errors.TimeoutException();
      }
    }
  }

  private static Properties properties(Settings settings) {
    Properties properties = settings.kafka();
    properties.remove(ConsumerConfig.GROUP_ID_CONFIG);
    properties.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, "false");
    properties.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest");
    properties.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed");
    properties.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, "false");
    return properties;
  }
}
