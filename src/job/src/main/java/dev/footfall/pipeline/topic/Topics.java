package dev.footfall.pipeline.topic;

import dev.footfall.FootfallException;
import dev.footfall.config.Settings;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.Subscription;
import dev.footfall.time.Durations;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.ListOffsetsResult.ListOffsetsResultInfo;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/**
 * Creates and inspects Kafka topics. Each request times out after 15 seconds, unless the settings
 * give another timeout.
 */
public final class Topics implements AutoCloseable {
  private static final int CREATION_POLLS = 200;
  private static final long POLL_MILLIS = 50;
  private static final String DEAD_LETTERS = ".dead-letters";
  private static final String RECEIPTS = ".resent";

  /**
   * With the broker's append time as its timestamp, a record has the same arrival time in every
   * replay, and retention does not delete it at once if its producer's timestamp is old.
   */
  private static final Map<String, String> APPEND_TIME =
      Map.of(TopicConfig.MESSAGE_TIMESTAMP_TYPE_CONFIG, "LogAppendTime");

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

  /** Returns the name of the topic that holds the table's dead letters. */
  public static String deadLetters(EventTable table) {
    return home(table) + DEAD_LETTERS;
  }

  /**
   * Returns the name with which those of Footfall's own topics for a table start: that of its first
   * topic, if it lists any.
   */
  public static String home(EventTable table) {
    return table.subscription().names().stream()
        .findFirst()
        .orElseGet(() -> "footfall." + table.name().replaceAll("[^\\w.-]", "_"));
  }

  public Settings settings() {
    return settings;
  }

  /** Returns the subscription's topics that exist, in its own order or else by name. */
  public List<String> existing(Subscription subscription) {
    return subscription.isPattern()
        ? await(admin.listTopics().names(), "list the topics").orElse(Set.of()).stream()
            .filter(subscription::matches)
            .sorted()
            .toList()
        : subscription.names().stream().filter(name -> !partitions(name).isEmpty()).toList();
  }

  /**
   * Returns the topics under which a table shares erasures: those that it lists, or that match its
   * pattern now.
   */
  public List<String> named(Subscription subscription) {
    return subscription.isPattern() ? existing(subscription) : subscription.names();
  }

  /** Returns the name of the topic that holds a receipt for each dead letter that was resent. */
  public static String receipts(EventTable table) {
    return home(table) + RECEIPTS;
  }

  /**
   * Creates the receipts topic, unless it exists. The topic is compacted, so that a receipt cannot
   * expire before its dead letter.
   */
  public void ensureReceipts(EventTable table) {
    ensureCompacted(receipts(table));
  }

  /** Creates a compacted topic with one partition, unless it exists. */
  void ensureCompacted(String topic) {
    ensure(topic, 1, Map.of(TopicConfig.CLEANUP_POLICY_CONFIG, TopicConfig.CLEANUP_POLICY_COMPACT));
  }

  /** Creates a topic that deletes its records after this time, unless it exists. */
  public void ensureExpiring(String topic, Duration retention) {
    // Kafka deletes only whole segments, which by default stay open for a week.
    long segment = Math.min(retention.toMillis(), Duration.ofHours(1).toMillis());
    ensure(
        topic,
        settings.get(TopicSettings.PARTITIONS),
        Map.of(
            TopicConfig.CLEANUP_POLICY_CONFIG, TopicConfig.CLEANUP_POLICY_DELETE,
            TopicConfig.RETENTION_MS_CONFIG, Long.toString(retention.toMillis()),
            TopicConfig.SEGMENT_MS_CONFIG, Long.toString(segment)));
  }

  /**
   * Returns how long a topic can keep a record, which is its retention plus the time for which a
   * segment stays open. It is empty if there is no limit.
   */
  public Optional<Duration> longestLife(String topic) {
    return config(topic)
        .filter(config -> hasPolicy(config, TopicConfig.CLEANUP_POLICY_DELETE))
        .map(
            config ->
                Stream.of(TopicConfig.RETENTION_MS_CONFIG, TopicConfig.SEGMENT_MS_CONFIG)
                    .map(name -> Long.parseLong(config.get(name).value()))
                    .toList())
        .filter(times -> times.stream().allMatch(time -> 0 <= time && time < Durations.LONGEST))
        .map(times -> Duration.ofMillis(times.get(0) + times.get(1)));
  }

  /** Creates the topics that the table lists and its dead-letter topic, unless they exist. */
  public void ensure(EventTable table) {
    int partitions = settings.get(TopicSettings.PARTITIONS);
    Map<String, String> configs = new HashMap<>(APPEND_TIME);
    if (table.keyed()) {
      // A row that never changes must not expire. Compaction would not do: it keeps a key's last
      // record, which need not be its newest version.
      configs.put(TopicConfig.CLEANUP_POLICY_CONFIG, TopicConfig.CLEANUP_POLICY_DELETE);
      configs.put(TopicConfig.RETENTION_MS_CONFIG, "-1");
      configs.put(TopicConfig.RETENTION_BYTES_CONFIG, "-1");
    }
    table.subscription().names().forEach(name -> ensure(name, partitions, configs));
    ensure(deadLetters(table), 1, APPEND_TIME);
  }

  /**
   * Returns for how many milliseconds a compacted topic keeps a tombstone. It is empty if the topic
   * is not compacted, or if this user may not read its configuration.
   */
  public Optional<Long> tombstoneRetention(String topic) {
    try {
      return config(topic)
          .filter(config -> hasPolicy(config, TopicConfig.CLEANUP_POLICY_COMPACT))
          .map(config -> Long.valueOf(config.get(TopicConfig.DELETE_RETENTION_MS_CONFIG).value()));
    } catch (FootfallException failure) {
      if (ErasureTopic.isRefusal(failure)) {
        return Optional.empty();
      }
      throw failure;
    }
  }

  /** Deletes a topic, and those that Footfall keeps beside it, if they exist. */
  public void delete(String topic) {
    List<String> all =
        List.of(topic, topic + DEAD_LETTERS, topic + RECEIPTS, topic + ErasureTopic.SUFFIX);
    admin
        .deleteTopics(all)
        .topicNameValues()
        .forEach((name, deleted) -> await(deleted.thenApply(done -> name), "delete " + name));
  }

  /** Returns whether the topic exists and holds at least one record. */
  public boolean holdsRecords(String topic) {
    return !earliestOffsets(topic).equals(latestOffsets(topic));
  }

  /** Returns the offset of the oldest record that each partition still holds. */
  public Map<Integer, Long> earliestOffsets(String topic) {
    return byPartition(topic, OffsetSpec.earliest(), ListOffsetsResultInfo::offset);
  }

  /** Returns the offset that the next record of each partition will get. */
  public Map<Integer, Long> latestOffsets(String topic) {
    return byPartition(topic, OffsetSpec.latest(), ListOffsetsResultInfo::offset);
  }

  /** Returns the timestamp of each partition's oldest record. Empty partitions are left out. */
  public Map<Integer, Long> oldestTimes(String topic) {
    return byPartition(topic, OffsetSpec.forTimestamp(0), ListOffsetsResultInfo::timestamp);
  }

  /**
   * Returns, for each partition, the offset of the first record whose timestamp is at or after
   * {@code time}. If a partition has no such record, its end offset is returned.
   */
  public Map<Integer, Long> offsetsAt(String topic, long time) {
    Map<Integer, Long> offsets = latestOffsets(topic);
    offsets.putAll(
        byPartition(topic, OffsetSpec.forTimestamp(time), ListOffsetsResultInfo::offset));
    return offsets;
  }

  /**
   * Returns Kafka's id of the topic, which distinguishes it from a deleted topic of the same name.
   * The id is empty if the topic is missing, or if the brokers are older than Kafka 2.8.
   */
  public String id(String topic) {
    return ids(List.of(topic), new DescribeTopicsOptions()).getOrDefault(topic, "");
  }

  /** Returns the ids of those of the topics that have one, with one request. */
  public Map<String, String> ids(List<String> topics, Duration timeout) {
    return ids(topics, new DescribeTopicsOptions().timeoutMs((int) timeout.toMillis()));
  }

  private Map<String, String> ids(List<String> topics, DescribeTopicsOptions options) {
    Map<String, String> ids = new HashMap<>();
    admin
        .describeTopics(topics, options)
        .topicNameValues()
        .forEach(
            (topic, answer) ->
                await(answer, "find the topic " + topic)
                    .map(TopicDescription::topicId)
                    .filter(id -> !id.equals(Uuid.ZERO_UUID))
                    .ifPresent(id -> ids.put(topic, id.toString())));
    return ids;
  }

  /** Lists one offset or timestamp per partition, omitting partitions for which Kafka has none. */
  private Map<Integer, Long> byPartition(
      String topic, OffsetSpec which, Function<ListOffsetsResultInfo, Long> part) {
    Map<Integer, Long> found = new TreeMap<>();
    list(topic, which)
        .forEach((partition, info) -> found.put(partition.partition(), part.apply(info)));
    found.values().removeIf(value -> value < 0);
    return found;
  }

  @Override
  public void close() {
    admin.close();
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
    // Listing the offsets waits until every partition's leader is ready. A leader that is not ready
    // can refuse a producer's first batch and accept its second, after which it never accepts the
    // first (KAFKA-15591).
    list(topic, OffsetSpec.latest());
  }

  private Optional<Config> config(String topic) {
    ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
    return await(admin.describeConfigs(List.of(resource)).all(), "describe the topic " + topic)
        .map(found -> found.get(resource));
  }

  private static boolean hasPolicy(Config config, String policy) {
    return config.get(TopicConfig.CLEANUP_POLICY_CONFIG).value().contains(policy);
  }

  private List<TopicPartition> partitions(String topic) {
    return await(admin.describeTopics(Set.of(topic)).allTopicNames(), "find the topic " + topic)
        .stream()
        .flatMap(found -> found.values().stream())
        .flatMap(description -> description.partitions().stream())
        .map(partition -> new TopicPartition(topic, partition.partition()))
        .toList();
  }

  private Map<TopicPartition, ListOffsetsResultInfo> list(String topic, OffsetSpec which) {
    Map<TopicPartition, OffsetSpec> request =
        partitions(topic).stream().collect(Collectors.toMap(partition -> partition, p -> which));
    return await(admin.listOffsets(request).all(), "read the offsets of " + topic).orElse(Map.of());
  }

  /**
   * Waits for a request's result. Returns empty if the requested topic is missing, or if the topic
   * to be created already exists.
   */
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
