package dev.footfall.pipeline.topic;

import dev.footfall.config.Settings;
import dev.footfall.feature.EventTable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.admin.ListOffsetsResult.ListOffsetsResultInfo;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/**
 * Creates and inspects topics. Each request gives up after 15 s unless the settings say otherwise.
 */
public final class Topics implements AutoCloseable {
  private static final int CREATION_POLLS = 200;
  private static final long POLL_MILLIS = 50;

  private final Settings settings;
  private final Admin admin;

  public Topics(Settings settings) {
    this.settings = settings;
    Properties properties = settings.kafka();
    properties.putIfAbsent(AdminClientConfig.REQUEST_TIMEOUT_MS_CONFIG, "15000");
    properties.putIfAbsent(
        AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG,
        properties.getProperty(AdminClientConfig.REQUEST_TIMEOUT_MS_CONFIG));
    try {
      this.admin = Admin.create(properties);
    } catch (KafkaException e) {
      throw KafkaFailure.of("open a connection", settings, e);
    }
  }

  /** The topic that takes the table's rejected records. */
  public static String deadLetters(EventTable table) {
    return table.topic() + ".dead-letters";
  }

  /** The topic that says which dead letters have been sent again. */
  static String receipts(EventTable table) {
    return table.topic() + ".resent";
  }

  /** It is compacted, so that no receipt expires before its letter. */
  void ensureReceipts(EventTable table) {
    ensure(
        receipts(table),
        1,
        Map.of(TopicConfig.CLEANUP_POLICY_CONFIG, TopicConfig.CLEANUP_POLICY_COMPACT));
  }

  /** Creates the table's topic and its dead-letter topic, unless they exist. */
  public void ensure(EventTable table) {
    ensure(table.topic(), settings.get(TopicSettings.PARTITIONS));
    ensure(deadLetters(table), 1);
  }

  /** Whether the topic exists and retains any record. */
  public boolean holdsRecords(String topic) {
    return !offsets(topic, OffsetSpec.earliest()).equals(endOffsets(topic));
  }

  /** By partition, the offset of the oldest record that is retained. */
  public Map<Integer, Long> earliestOffsets(String topic) {
    return offsets(topic, OffsetSpec.earliest()).entrySet().stream()
        .collect(Collectors.toMap(entry -> entry.getKey().partition(), Map.Entry::getValue));
  }

  /** The timestamp of the oldest record that is retained, or {@link Long#MAX_VALUE}. */
  public long oldestTime(String topic) {
    return list(topic, OffsetSpec.forTimestamp(0)).values().stream()
        .mapToLong(ListOffsetsResultInfo::timestamp)
        .filter(time -> time >= 0)
        .min()
        .orElse(Long.MAX_VALUE);
  }

  /** By partition, the offset that the next record will get; empty if there is no such topic. */
  public Map<TopicPartition, Long> endOffsets(String topic) {
    return offsets(topic, OffsetSpec.latest());
  }

  @Override
  public void close() {
    admin.close();
  }

  private void ensure(String topic, int partitions) {
    // Append times give every replay the same arrival, and keep old events from expiring at once.
    ensure(topic, partitions, Map.of(TopicConfig.MESSAGE_TIMESTAMP_TYPE_CONFIG, "LogAppendTime"));
  }

  private void ensure(String topic, int partitions, Map<String, String> configs) {
    if (!partitions(topic).isEmpty()) {
      return;
    }
    NewTopic wanted =
        new NewTopic(topic, Optional.of(partitions), Optional.empty()).configs(configs);
    await(admin.createTopics(List.of(wanted)).all(), "create the topic " + topic);
    // Brokers learn of a topic a moment after the controller confirms it.
    for (int poll = 0; poll < CREATION_POLLS && partitions(topic).isEmpty(); poll++) {
      try {
        Thread.sleep(POLL_MILLIS);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw KafkaFailure.of("create the topic " + topic, settings, e);
      }
    }
  }

  private List<TopicPartition> partitions(String topic) {
    return await(admin.describeTopics(Set.of(topic)).allTopicNames(), "find the topic " + topic)
        .stream()
        .flatMap(found -> found.values().stream())
        .flatMap(description -> description.partitions().stream())
        .map(partition -> new TopicPartition(topic, partition.partition()))
        .toList();
  }

  private Map<TopicPartition, Long> offsets(String topic, OffsetSpec which) {
    return list(topic, which).entrySet().stream()
        .collect(Collectors.toMap(Map.Entry::getKey, entry -> entry.getValue().offset()));
  }

  private Map<TopicPartition, ListOffsetsResultInfo> list(String topic, OffsetSpec which) {
    Map<TopicPartition, OffsetSpec> request =
        partitions(topic).stream().collect(Collectors.toMap(partition -> partition, p -> which));
    return await(admin.listOffsets(request).all(), "read the offsets of " + topic).orElse(Map.of());
  }

  /** The answer, or nothing if the topic to be found is missing or the one to be made exists. */
  private <T> Optional<T> await(KafkaFuture<T> request, String action) {
    try {
      return Optional.ofNullable(request.get());
    } catch (ExecutionException e) {
      if (e.getCause() instanceof UnknownTopicOrPartitionException
          || e.getCause() instanceof TopicExistsException) {
        return Optional.empty();
      }
      throw KafkaFailure.of(action, settings, e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw KafkaFailure.of(action, settings, e);
    }
  }
}
