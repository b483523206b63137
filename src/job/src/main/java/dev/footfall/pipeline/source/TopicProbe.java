package dev.footfall.pipeline.source;

import dev.footfall.config.Settings;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Asks the brokers, in the background, where a task's partitions end. Silence from a source proves
 * nothing, since an outage is silent too; only an answer from the brokers does.
 */
public final class TopicProbe implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(TopicProbe.class);
  private static final Duration PAUSE = Duration.ofMillis(250);
  private static final Duration PATIENCE = Duration.ofSeconds(5);

  /**
   * One partition in an answer.
   *
   * @param end the offset after its last record, even if that is in or behind an open transaction
   * @param readable the offset at which readers must wait for an open transaction, or else the end
   * @param read how far the task had read when the brokers were asked
   * @param drained whether nothing for the task lay between {@code read} and {@code readable}
   */
  public record Extent(long end, long readable, long read, boolean drained) {}

  /** What the brokers said when asked at a wall time. */
  public record Answer(long askedAt, Map<Integer, Extent> partitions) {}

  private final String topic;
  private final Properties properties;
  private final Map<Integer, Long> read = new ConcurrentHashMap<>();
  private final Thread thread = new Thread(this::run, "footfall-topic-probe");
  private volatile @Nullable Answer answer;

  public TopicProbe(Settings settings, String topic) {
    this.topic = topic;
    properties = TopicSource.consumerProperties(settings);
    properties.remove(ConsumerConfig.GROUP_ID_CONFIG);
    properties.remove(ConsumerConfig.CLIENT_ID_CONFIG);
    properties.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, "false");
    properties.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "none");
    properties.put(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, "10");
    properties.put(ConsumerConfig.MAX_PARTITION_FETCH_BYTES_CONFIG, "65536");
    thread.setDaemon(true);
  }

  public void start() {
    thread.start();
  }

  /** Tells the probe the next offset that the task will read; negative for the beginning. */
  public void readUpTo(int partition, long offset) {
    read.put(partition, offset);
  }

  /** The latest answer, however old. */
  public @Nullable Answer answer() {
    return answer;
  }

  @Override
  public void close() {
    thread.interrupt();
    try {
      thread.join(PATIENCE.toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void run() {
    ByteArrayDeserializer bytes = new ByteArrayDeserializer();
    // To a consumer of committed records, a partition ends where its first open transaction begins.
    Properties seeingAll = new Properties();
    seeingAll.putAll(properties);
    seeingAll.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_uncommitted");
    try (Consumer<byte[], byte[]> consumer = new KafkaConsumer<>(properties, bytes, bytes);
        Consumer<byte[], byte[]> uncommitted = new KafkaConsumer<>(seeingAll, bytes, bytes)) {
      while (true) {
        askOrLog(consumer, uncommitted);
        Thread.sleep(PAUSE.toMillis());
      }
    } catch (InterruptedException | InterruptException closed) {
      LOG.debug("The probe of {} has ended", topic);
    }
  }

  private void askOrLog(Consumer<byte[], byte[]> consumer, Consumer<byte[], byte[]> uncommitted)
      throws InterruptedException {
    try {
      answer = ask(consumer, uncommitted, answer);
    } catch (KafkaException e) {
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
      LOG.warn("The clock waits, because the end of {} is unknown: {}", topic, e.toString());
    }
  }

  private Answer ask(
      Consumer<byte[], byte[]> consumer,
      Consumer<byte[], byte[]> uncommitted,
      @Nullable Answer previous) {
    long askedAt = System.currentTimeMillis();
    Map<TopicPartition, Long> positions = new HashMap<>();
    read.forEach((partition, at) -> positions.put(new TopicPartition(topic, partition), at));
    Map<TopicPartition, Long> ends = uncommitted.endOffsets(positions.keySet(), PATIENCE);
    Map<TopicPartition, Long> readables = consumer.endOffsets(positions.keySet(), PATIENCE);
    Map<Integer, Extent> extents = new HashMap<>();
    positions.forEach(
        (partition, at) -> {
          long readable = readables.getOrDefault(partition, Long.MAX_VALUE);
          long end = Math.max(readable, ends.getOrDefault(partition, Long.MAX_VALUE));
          Extent before =
              previous == null ? null : previous.partitions().get(partition.partition());
          boolean drained =
              Math.max(at, 0) >= readable
                  || (before != null
                      && before.read() == at
                      && before.readable() == readable
                      && (before.drained() || holdsNoRecord(consumer, partition, at, readable)));
          extents.put(partition.partition(), new Extent(end, readable, at, drained));
        });
    return new Answer(askedAt, extents);
  }

  /** Transaction markers and aborted records take offsets that no reader is ever handed. */
  private static boolean holdsNoRecord(
      Consumer<byte[], byte[]> consumer, TopicPartition partition, long from, long end) {
    consumer.assign(List.of(partition));
    try {
      if (from < 0) {
        consumer.seekToBeginning(List.of(partition));
      } else {
        consumer.seek(partition, from);
      }
      long deadline = System.nanoTime() + PATIENCE.toNanos();
      while (consumer.position(partition, PATIENCE) < end) {
        if (!consumer.poll(Duration.ofMillis(50)).isEmpty() || System.nanoTime() > deadline) {
          return false;
        }
      }
      return true;
    } finally {
      consumer.assign(List.of());
    }
  }
}
