package dev.footfall.changelog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.footfall.config.Settings;
import dev.footfall.job.TestPipeline;
import dev.footfall.local.ServerProcesses;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/**
 * Kafka Connect with one Debezium connector, which sends the table {@code orders}. Whatever decides
 * the content of a record is left at its default.
 */
final class Debezium implements AutoCloseable {
  private static final String NAME = "connect";

  /** The offsets are saved only by a clean stop, so a test knows what a kill makes it repeat. */
  private static final String WORKER =
      """
      bootstrap.servers=%s
      listeners=http://127.0.0.1:%d
      key.converter=org.apache.kafka.connect.json.JsonConverter
      value.converter=org.apache.kafka.connect.json.JsonConverter
      offset.storage.file.filename=offsets
      offset.flush.interval.ms=3600000
      plugin.discovery=service_load
      """;

  private static final String CONNECTOR =
      """
      name=orders
      connector.class=io.debezium.connector.postgresql.PostgresConnector
      plugin.name=pgoutput
      database.hostname=127.0.0.1
      database.port=%d
      database.user=postgres
      database.dbname=postgres
      topic.prefix=%s
      topic.creation.default.partitions=3
      topic.creation.default.replication.factor=1
      """;

  final String topic;
  private final ServerProcesses servers;
  private final KafkaConsumer<byte[], byte[]> consumer;
  private final Map<String, Integer> copies = new HashMap<>();
  private final Set<String> operations = new HashSet<>();
  private long placeholders;

  /** Starts the connector, and does not wait for it. */
  Debezium(ServerProcesses servers, Postgres postgres, Settings settings, String prefix)
      throws IOException {
    this.servers = servers;
    topic = prefix + ".public.orders";
    Properties kafka = settings.kafka();
    consumer = new KafkaConsumer<>(kafka, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    Path folder = servers.folder(NAME);
    Files.writeString(
        folder.resolve("worker.properties"),
        WORKER.formatted(kafka.get("bootstrap.servers"), servers.port()));
    Files.writeString(
        folder.resolve("orders.properties"), CONNECTOR.formatted(postgres.port, prefix));
    servers.start(
        NAME,
        servers.java(
            NAME,
            ServerProcesses.jars("debezium"),
            List.of(
                "org.apache.kafka.connect.cli.ConnectStandalone",
                "worker.properties",
                "orders.properties")));
  }

  /** Waits until the connector has read its snapshot, and follows the log. */
  void awaitStreaming() {
    servers.awaitLog(NAME, "Starting streaming");
  }

  /** Stops the connector cleanly, which saves its offsets, and starts it again. */
  void restart() throws IOException {
    servers.stop(NAME);
    servers.restart(NAME);
  }

  /** Kills the connector and starts it again, at the offsets of its last clean stop. */
  void crash() throws IOException {
    servers.kill(NAME);
    servers.restart(NAME);
  }

  /** Reads the topic until the row with this key has been sent. */
  void awaitRow(long id) {
    await("the record of order " + id)
        .atMost(Duration.ofMinutes(3))
        .pollInSameThread()
        .until(() -> readOn().anyMatch(change -> change.startsWith(id + " ")));
  }

  /** How many of the changes that have been read were sent more than once. */
  long repeatedChanges() {
    return copies.values().stream().filter(count -> count > 1).count();
  }

  /** The values of {@code op} that have been read. */
  Set<String> operations() {
    return operations;
  }

  /** How many of the records that have been read lack their note, because it is stored apart. */
  long placeholders() {
    return placeholders;
  }

  private Stream<String> readOn() {
    if (consumer.assignment().isEmpty()) {
      consumer.assign(
          consumer.partitionsFor(topic).stream()
              .map(partition -> new TopicPartition(topic, partition.partition()))
              .toList());
      if (consumer.assignment().isEmpty()) {
        return Stream.empty();
      }
      consumer.seekToBeginning(consumer.assignment());
    }
    Map<TopicPartition, Long> ends = consumer.endOffsets(consumer.assignment());
    while (ends.keySet().stream().anyMatch(each -> consumer.position(each) < ends.get(each))) {
      consumer.poll(Duration.ofMillis(100)).forEach(this::count);
    }
    return copies.keySet().stream();
  }

  private void count(ConsumerRecord<byte[], byte[]> record) {
    if (record.value() == null) {
      return;
    }
    JsonNode change = payload(record.value());
    String operation = change.get("op").asText();
    operations.add(operation);
    placeholders += change.at("/after/note").asText().startsWith("__debezium") ? 1 : 0;
    copies.merge(
        payload(record.key()).get("order_id") + " " + operation + " " + change.at("/source/lsn"),
        1,
        Integer::sum);
  }

  private static JsonNode payload(byte[] json) {
    return TestPipeline.json(new String(json, UTF_8)).get("payload");
  }

  @Override
  public void close() {
    servers.kill(NAME);
    consumer.close();
  }
}
