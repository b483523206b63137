package dev.footfall.lifecycle;

import dev.footfall.local.LocalCluster;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ExecutionException;
import java.util.function.LongUnaryOperator;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * A Kafka topic, with the operations that its producers and administrators apply to it. Single
 * quotes in records become double quotes.
 */
final class Topic {
  final String name = LocalCluster.uniqueName("events");

  private final Admin admin;
  private final Properties connection;
  private final Map<String, String> configs;
  private int partitions;

  Topic(Admin admin, Properties connection, int partitions, Map<String, String> configs) {
    this.admin = admin;
    this.connection = connection;
    this.partitions = partitions;
    this.configs = configs;
  }

  void create() throws Exception {
    admin
        .createTopics(List.of(new NewTopic(name, partitions, (short) 1).configs(configs)))
        .all()
        .get();
    Waits.upTo(30, "an empty " + name)
        .ignoreExceptions()
        .until(() -> offsets(OffsetSpec.latest()).values().stream().allMatch(end -> end == 0));
  }

  /** Deletes the topic, and creates an empty one with the same name. */
  void recreate() throws Exception {
    admin.deleteTopics(List.of(name)).all().get();
    Waits.upTo(30, "the deletion of " + name)
        .until(() -> !admin.listTopics().names().get().contains(name));
    create();
  }

  void growTo(int count) throws Exception {
    admin.createPartitions(Map.of(name, NewPartitions.increaseTo(count))).all().get();
    partitions = count;
    Waits.upTo(30, "the new partitions")
        .ignoreExceptions()
        .until(() -> offsets(OffsetSpec.latest()).size() == count);
  }

  void send(String... records) throws Exception {
    send(0, List.of(records));
  }

  /** Sends a record with a key, or a tombstone if the value is null. */
  void sendWithKey(String key, String value) throws Exception {
    try (KafkaProducer<String, String> producer = producer(Map.of())) {
      producer
          .send(new ProducerRecord<>(name, key, value == null ? null : value.replace('\'', '"')))
          .get();
    }
  }

  void send(int partition, List<String> records) throws Exception {
    try (KafkaProducer<String, String> producer = producer(Map.of())) {
      for (String record : records) {
        producer.send(record(partition, record)).get();
      }
    }
  }

  /**
   * Sends a record in a transaction. A commit marker follows the record, and takes an offset of its
   * own.
   */
  void sendInTransaction(int partition, String record) throws Exception {
    try (KafkaProducer<String, String> producer = producer(Map.of("transactional.id", name))) {
      producer.initTransactions();
      producer.beginTransaction();
      producer.send(record(partition, record)).get();
      producer.commitTransaction();
    }
  }

  /** Deletes every record, as retention would. */
  void expire() throws Exception {
    expire(end -> end);
  }

  /**
   * Deletes the oldest records of each partition. {@code below} maps a partition's end offset to
   * the first offset to keep.
   */
  void expire(LongUnaryOperator below) throws Exception {
    Map<TopicPartition, RecordsToDelete> request = new HashMap<>();
    offsets(OffsetSpec.latest())
        .forEach(
            (partition, end) ->
                request.put(partition, RecordsToDelete.beforeOffset(below.applyAsLong(end))));
    admin.deleteRecords(request).all().get();
  }

  /**
   * Whether the consumer group has committed the end offset of each partition that holds records.
   */
  boolean isReadBy(String group) throws Exception {
    Map<TopicPartition, Long> first = offsets(OffsetSpec.earliest());
    Map<TopicPartition, Long> ends = offsets(OffsetSpec.latest());
    Map<TopicPartition, Long> read = new HashMap<>(first);
    admin
        .listConsumerGroupOffsets(group)
        .partitionsToOffsetAndMetadata()
        .get()
        .forEach((partition, committed) -> read.merge(partition, committed.offset(), Math::max));
    return ends.keySet().stream().allMatch(each -> read.get(each) >= ends.get(each));
  }

  /**
   * Deletes the consumer group's offsets, so that {@link #isReadBy} reflects only the group's next
   * job.
   */
  void deleteOffsets(String group) throws Exception {
    try {
      admin.deleteConsumerGroups(List.of(group)).all().get();
    } catch (ExecutionException e) {
      if (!(e.getCause() instanceof GroupIdNotFoundException)) {
        throw e;
      }
    }
  }

  private Map<TopicPartition, Long> offsets(OffsetSpec which) throws Exception {
    Map<TopicPartition, OffsetSpec> request = new HashMap<>();
    for (int partition = 0; partition < partitions; partition++) {
      request.put(new TopicPartition(name, partition), which);
    }
    Map<TopicPartition, Long> offsets = new HashMap<>();
    admin
        .listOffsets(request)
        .all()
        .get()
        .forEach((partition, found) -> offsets.put(partition, found.offset()));
    return offsets;
  }

  private KafkaProducer<String, String> producer(Map<String, String> extra) {
    Properties properties = new Properties();
    properties.putAll(connection);
    properties.putAll(extra);
    return new KafkaProducer<>(properties, new StringSerializer(), new StringSerializer());
  }

  private ProducerRecord<String, String> record(int partition, String text) {
    return new ProducerRecord<>(name, partition, null, text.replace('\'', '"'));
  }
}
