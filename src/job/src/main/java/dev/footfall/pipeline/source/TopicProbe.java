package dev.footfall.pipeline.source;

import dev.footfall.config.Settings;
import dev.footfall.store.meta.NumberedTopic;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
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
 * Asks the brokers for the end offsets of a task's partitions, repeatedly and on a background
 * thread.
 *
 * <p>The task needs to know whether it has caught up, so that it can advance the as-of time while
 * the topic is idle. A source that emits nothing does not prove that, because it also emits nothing
 * during a Kafka outage. Only an answer from the brokers does.
 */
public final class TopicProbe implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(TopicProbe.class);
  private static final Duration INTERVAL = Duration.ofMillis(250);
  private static final Duration TIMEOUT = Duration.ofSeconds(5);
  private static final Duration LIST_EVERY = Duration.ofSeconds(10);

  /**
   * The offsets of one partition in an {@link Answer}.
   *
   * @param end the offset after the partition's last record, even if that record is in or behind an
   *     open transaction
   * @param readable the offset at which readers must wait for an open transaction, or {@code end}
   *     if they need not wait
   * @param read the next offset that the task was going to read when the brokers were asked
   * @param drained whether the task had no records left to read between {@code read} and {@code
   *     readable}
   */
  public record PartitionOffsets(long end, long readable, long read, boolean drained) {}

  /** The brokers' answer to a request that was made at the wall-clock time {@code askedAt}. */
  public record Answer(long askedAt, Map<LogPartition, PartitionOffsets> partitions) {}

  /**
   * A partition whose end is asked for. One of a pattern may be deleted, and then has nothing left
   * to read.
   */
  private record Watched(TopicPartition inKafka, boolean mayVanish) {}

  private final Map<LogPartition, Watched> watched = new ConcurrentHashMap<>();
  private final Properties properties;
  private final Map<LogPartition, Long> read = new ConcurrentHashMap<>();
  private final Thread thread = new Thread(this::run, "footfall-topic-probe");
  private volatile @Nullable Answer answer;

  /** The topics of patterns that the brokers did not have when they last listed their topics. */
  private Set<String> deleted = Set.of();

  private long listedAt;
  private boolean failed;

  public TopicProbe(Settings settings) {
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

  /** Says where a partition is. This must come before {@link #readUpTo}. */
  public void watch(LogPartition partition, String topic, boolean mayVanish) {
    watched.put(
        partition,
        new Watched(
            new TopicPartition(topic, partition.partition() % NumberedTopic.MAX_PARTITIONS),
            mayVanish));
  }

  /** Sets the next offset that the task will read. */
  public void readUpTo(LogPartition partition, long offset) {
    read.put(partition, offset);
  }

  /** Returns the latest answer, however old it is, or null if the brokers have not answered yet. */
  public @Nullable Answer answer() {
    return answer;
  }

  @Override
  public void close() {
    thread.interrupt();
    try {
      thread.join(TIMEOUT.toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void run() {
    ByteArrayDeserializer bytes = new ByteArrayDeserializer();
    // For a read_committed consumer, a partition ends where its first open transaction begins. A
    // second consumer is therefore needed to see the real end.
    Properties uncommittedProperties = new Properties();
    uncommittedProperties.putAll(properties);
    uncommittedProperties.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_uncommitted");
    try (Consumer<byte[], byte[]> consumer = new KafkaConsumer<>(properties, bytes, bytes);
        Consumer<byte[], byte[]> uncommitted =
            new KafkaConsumer<>(uncommittedProperties, bytes, bytes)) {
      while (true) {
        askOrLog(consumer, uncommitted);
        Thread.sleep(INTERVAL.toMillis());
      }
    } catch (InterruptedException | InterruptException closed) {
      LOG.debug("The probe has ended");
    }
  }

  private void askOrLog(Consumer<byte[], byte[]> consumer, Consumer<byte[], byte[]> uncommitted)
      throws InterruptedException {
    try {
      if (System.currentTimeMillis() - listedAt > LIST_EVERY.toMillis()
          && (failed || !deleted.isEmpty())) {
        findDeleted(consumer);
      }
      answer = ask(consumer, uncommitted, answer);
      failed = false;
    } catch (KafkaException e) {
      failed = true;
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
      LOG.warn("The clock waits, because the end of a topic is unknown: {}", e.toString());
    }
  }

  private Answer ask(
      Consumer<byte[], byte[]> consumer,
      Consumer<byte[], byte[]> uncommitted,
      @Nullable Answer previous) {
    long askedAt = System.currentTimeMillis();
    Map<LogPartition, Long> positions = new HashMap<>(read);
    Map<LogPartition, TopicPartition> existing = existing();
    Map<TopicPartition, Long> ends = uncommitted.endOffsets(existing.values(), TIMEOUT);
    Map<TopicPartition, Long> readables = consumer.endOffsets(existing.values(), TIMEOUT);
    Map<LogPartition, PartitionOffsets> partitions = new HashMap<>();
    positions.forEach(
        (inLog, at) -> {
          TopicPartition partition = existing.get(inLog);
          if (partition == null) {
            partitions.put(inLog, new PartitionOffsets(at, at, at, true));
            return;
          }
          long readable = readables.getOrDefault(partition, Long.MAX_VALUE);
          long end = Math.max(readable, ends.getOrDefault(partition, Long.MAX_VALUE));
          PartitionOffsets before = previous == null ? null : previous.partitions().get(inLog);
          boolean drained =
              at >= readable
                  || (before != null
                      && before.read() == at
                      && before.readable() == readable
                      && (before.drained() || holdsNoRecord(consumer, partition, at, readable)));
          partitions.put(inLog, new PartitionOffsets(end, readable, at, drained));
        });
    return new Answer(askedAt, partitions);
  }

  /** Lists all topics, because a consumer answers a question about one topic from its cache. */
  private void findDeleted(Consumer<byte[], byte[]> consumer) {
    Set<String> missing =
        watched.values().stream()
            .filter(Watched::mayVanish)
            .map(each -> each.inKafka().topic())
            .collect(Collectors.toCollection(HashSet::new));
    if (!missing.isEmpty()) {
      missing.removeAll(consumer.listTopics(TIMEOUT).keySet());
    }
    deleted = missing;
    listedAt = System.currentTimeMillis();
  }

  private Map<LogPartition, TopicPartition> existing() {
    Map<LogPartition, TopicPartition> found = new HashMap<>();
    watched.forEach(
        (inLog, each) -> {
          if (!deleted.contains(each.inKafka().topic())) {
            found.put(inLog, each.inKafka());
          }
        });
    return found;
  }

  /**
   * Returns whether a range of offsets holds no readable record. This happens because transaction
   * markers and aborted records take up offsets, but are never delivered to a reader.
   */
  private static boolean holdsNoRecord(
      Consumer<byte[], byte[]> consumer, TopicPartition partition, long from, long end) {
    consumer.assign(List.of(partition));
    try {
      consumer.seek(partition, from);
      long deadline = System.nanoTime() + TIMEOUT.toNanos();
      while (consumer.position(partition, TIMEOUT) < end) {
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
