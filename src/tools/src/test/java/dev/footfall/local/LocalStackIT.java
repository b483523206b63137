package dev.footfall.local;

import static org.apache.hadoop.hbase.util.Bytes.toBytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.footfall.config.Settings;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.zookeeper.ZooKeeper;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Tests that the local stack recovers after its servers are killed. Each test has its own stack, so
 * that the shared one is not disturbed.
 */
class LocalStackIT {
  private static final List<Service> STORES = List.of(Service.KAFKA, Service.HBASE);
  private static final TableName TABLE = TableName.valueOf("kept");
  private static final TopicPartition PARTITION = new TopicPartition("kept", 0);
  private static final byte[] NAME = toBytes("n");

  private LocalStack stack;

  @BeforeEach
  void openHome(@TempDir Path folder) {
    stack = new LocalStack(folder.resolve("a user's home"), message -> {});
  }

  @AfterEach
  void endServers() {
    LocalCluster.kill(stack);
  }

  @Test
  @Tag("slow")
  void acknowledgedWritesAndAddressesSurviveAKill() throws Exception {
    Settings before = stack.start(STORES);
    putCell(before, "cell");
    sendRecord(before, "record");
    try (Connection held = connect(before)) {
      ageZooKeeper(before);
      assertCell(held, "cell");

      LocalCluster.kill(stack);
      assertThat(stack.status()).isEmpty();
      Settings after = stack.start(STORES);

      assertThat(after.asMap()).isEqualTo(before.asMap());
      assertCell(held, "cell");
      assertRecord(after, "record");
    }
  }

  @Test
  void aKilledJobManagerComesBackWithItsSlots() throws IOException {
    stack.start(List.of(Service.TASKMANAGER));
    ProcessHandle.of(stack.status().get(0).pid()).orElseThrow().destroyForcibly();
    await().until(() -> stack.status().size() == 1);

    String port = stack.start(List.of(Service.TASKMANAGER)).asMap().get("rest.port");

    try (InputStream overview =
        URI.create("http://127.0.0.1:" + port + "/overview").toURL().openStream()) {
      assertThat(new ObjectMapper().readTree(overview).get("slots-available").asInt()).isEqualTo(8);
    }
    assertThat(stack.stop()).containsExactly(Service.JOBMANAGER, Service.TASKMANAGER);
    assertThat(stack.status()).isEmpty();
  }

  private static void putCell(Settings settings, String value) throws IOException {
    try (Connection hbase = connect(settings)) {
      hbase
          .getAdmin()
          .createTable(
              TableDescriptorBuilder.newBuilder(TABLE)
                  .setColumnFamily(ColumnFamilyDescriptorBuilder.of(NAME))
                  .build());
      hbase.getTable(TABLE).put(new Put(NAME).addColumn(NAME, NAME, toBytes(value)));
    }
  }

  private static void assertCell(Connection hbase, String value) throws IOException {
    assertThat(hbase.getTable(TABLE).get(new Get(NAME)).value()).isEqualTo(toBytes(value));
  }

  /** Raises ZooKeeper's transaction id above what a new start reaches, as long use would. */
  private static void ageZooKeeper(Settings settings) throws Exception {
    String port = settings.asMap().get("hbase.zookeeper.property.clientPort");
    ZooKeeper client = new ZooKeeper("127.0.0.1:" + port, 30_000, event -> {});
    try {
      for (int i = 0; i < 200; i++) {
        client.setData("/", NAME, -1);
      }
    } finally {
      client.close();
    }
  }

  private static Connection connect(Settings settings) throws IOException {
    Configuration configuration = HBaseConfiguration.create();
    settings.under("hbase.").forEach(configuration::set);
    configuration.setInt("hbase.client.operation.timeout", 40_000);
    return ConnectionFactory.createConnection(configuration);
  }

  private static void sendRecord(Settings settings, String value) throws Exception {
    StringSerializer text = new StringSerializer();
    try (Admin admin = Admin.create(settings.kafka());
        var producer = new KafkaProducer<>(settings.kafka(), text, text)) {
      admin.createTopics(List.of(new NewTopic(PARTITION.topic(), 1, (short) 1))).all().get();
      producer.send(new ProducerRecord<>(PARTITION.topic(), value)).get();
    }
  }

  private static void assertRecord(Settings settings, String value) {
    StringDeserializer text = new StringDeserializer();
    try (var consumer = new KafkaConsumer<>(settings.kafka(), text, text)) {
      consumer.assign(List.of(PARTITION));
      consumer.seek(PARTITION, 0);
      assertThat(consumer.poll(Duration.ofMinutes(1)))
          .singleElement()
          .returns(value, record -> record.value())
          .returns(TimestampType.LOG_APPEND_TIME, record -> record.timestampType());
    }
  }
}
