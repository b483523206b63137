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

/**
 * Reads the committed records that a topic holds at the time of the call, one partition after
 * another. A scan joins no consumer group and commits no offsets.
 */
public final class TopicScan {
  private static final Duration POLL_TIMEOUT = Duration.ofMillis(100);
  private static final Duration TIMEOUT = Duration.ofSeconds(30);

  private TopicScan() {}

  /** Passes every record of the topic to the action. A missing topic is treated as empty. */
  public static void forEach(
      String topic, Settings settings, Consumer<ConsumerRecord<byte[], byte[]>> action) {
    newest(topic, settings, Long.MAX_VALUE, action);
  }

  /**
   * Passes roughly the last {@code records} records of the topic to the action, taking an equal
   * share from each partition.
   */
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
   * Passes at most {@code records} records of each partition in {@code from} to the action,
   * starting at the offset given there. Other partitions are skipped.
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

  /** Passes the records between two offsets of each partition to the action, without the last. */
  public static void between(
      String topic,
      Settings settings,
      Map<Integer, Long> from,
      Map<Integer, Long> to,
      Consumer<ConsumerRecord<byte[], byte[]>> action) {
    scan(
        topic,
        settings,
        (partition, end, partitions) ->
            new long[] {
              from.getOrDefault(partition, end), Math.min(end, to.getOrDefault(partition, 0L))
            },
        action);
  }

  /** Chooses the offsets to read in a partition: the first one, and the one after the last. */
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
          consumer.partitionsFor(topic, TIMEOUT).stream()
              .map(partition -> new TopicPartition(topic, partition.partition()))
              .toList();
      consumer
          .endOffsets(partitions, TIMEOUT)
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
    long at = Math.max(from, consumer.position(partition, TIMEOUT));
    consumer.seek(partition, at);
    long lastProgress = System.nanoTime();
    while (at < end) {
      consumer.poll(POLL_TIMEOUT).records(partition).stream()
          .filter(record -> record.offset() < end)
          .forEach(action);
      long next = consumer.position(partition, TIMEOUT);
      if (next > at) {
        at = next;
        lastProgress = System.nanoTime();
      } else if (System.nanoTime() - lastProgress > TIMEOUT.toNanos()) {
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
