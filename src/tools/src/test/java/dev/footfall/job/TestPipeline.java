package dev.footfall.job;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.footfall.cluster.ClusterJob;
import dev.footfall.cluster.FlinkCluster;
import dev.footfall.config.Settings;
import dev.footfall.local.CommandResult;
import dev.footfall.local.JavaProcess;
import dev.footfall.local.LocalCluster;
import dev.footfall.local.Service;
import dev.footfall.store.hbase.HadoopSettings;
import dev.footfall.store.hbase.Login;
import dev.footfall.store.hbase.StoreSettings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.hadoop.hbase.util.MD5Hash;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/**
 * A pipeline with a unique name and its own HBase namespace on the shared servers. Tests drive it
 * through the command line.
 */
public final class TestPipeline implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();

  public final String name = LocalCluster.uniqueName("p");
  public final Settings settings;
  public final Path sql;

  public TestPipeline(Path folder, Map<String, String> overrides) {
    this(folder, LocalCluster.settings(Service.values()).with(overrides));
  }

  /** Creates a pipeline on other servers than the shared ones. */
  public TestPipeline(Path folder, Settings settings) {
    this.settings = settings;
    sql = folder.resolve(name + ".sql");
  }

  /** Writes the definitions file. The topic has the same name as the pipeline. */
  public void define(String columns, String views) throws IOException {
    Files.writeString(
        sql,
        """
        SET 'pipeline.name' = '%1$s';
        SET 'table.local-time-zone' = 'Asia/Shanghai';
        CREATE TABLE behavior (
          user_id STRING, event_type STRING, event_time TIMESTAMP_LTZ(3), %2$s
        ) WITH ('connector' = 'footfall', 'topic' = '%1$s', 'format' = 'json');
        %3$s
        """
            .formatted(name, columns, views));
  }

  public CommandResult attempt(String... arguments) {
    return LocalCluster.run(settings, arguments);
  }

  /** Runs a command that must succeed. */
  public CommandResult run(String... arguments) {
    CommandResult result = attempt(arguments);
    assertThat(result.status()).as(result.err()).isZero();
    return result;
  }

  /** Runs a script in the SQL client at parallelism 1, and returns its output. */
  public String runScript(Path script) throws Exception {
    Path config = script.resolveSibling("footfall.yaml");
    JSON.writeValue(config.toFile(), settings.with(Map.of("parallelism.default", "1")).asMap());
    return JavaProcess.run(JavaProcess.installed("sql", "--config=" + config, "-f", "" + script))
        .out();
  }

  /** Exports a view, and returns its rows keyed by their first column. */
  public Map<String, JsonNode> export(String view) {
    return rows(run("export", view));
  }

  /** Waits until a user has this value of a feature in {@code user_profile}. */
  public void awaitValue(String user, String feature, long value) {
    await()
        .atMost(Duration.ofMinutes(1))
        .ignoreExceptions()
        .untilAsserted(
            () ->
                assertThat(export("user_profile").get(user).path("stat:" + feature).asLong(-1))
                    .isEqualTo(value));
  }

  public static Map<String, JsonNode> rows(CommandResult result) {
    Map<String, JsonNode> rows = new TreeMap<>();
    for (String line : result.lines()) {
      JsonNode row = json(line);
      rows.put(row.elements().next().asText(), row);
    }
    return rows;
  }

  public static JsonNode json(String text) {
    try {
      return JSON.readTree(text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Publishes to one partition with a plain producer. Single quotes in the records become double
   * quotes.
   */
  public void produce(int partition, String... records) {
    ByteArraySerializer bytes = new ByteArraySerializer();
    try (KafkaProducer<byte[], byte[]> producer =
        new KafkaProducer<>(settings.kafka(), bytes, bytes)) {
      for (String record : records) {
        byte[] value = record == null ? null : record.replace('\'', '"').getBytes(UTF_8);
        producer.send(new ProducerRecord<>(name, partition, null, value));
      }
    }
  }

  /** Alters one profile cell with a plain HBase client. */
  public void overwrite(String view, String key, String qualifier, byte[] value)
      throws IOException {
    byte[] row = Bytes.toBytes(MD5Hash.getMD5AsHex(Bytes.toBytes(key)).substring(0, 4) + "-" + key);
    try (Connection connection = hbase();
        Table table = connection.getTable(table(view))) {
      table.put(new Put(row).addColumn(Bytes.toBytes("cf"), Bytes.toBytes(qualifier), value));
    }
  }

  public Connection hbase() throws IOException {
    Configuration configuration = HadoopSettings.of(settings).configuration();
    return ConnectionFactory.createConnection(configuration, Login.user(configuration));
  }

  public TableName table(String table) {
    return TableName.valueOf(settings.get(StoreSettings.NAMESPACE), table);
  }

  public List<ConsumerRecord<byte[], byte[]>> deadLetters() {
    String topic = name + ".dead-letters";
    ByteArrayDeserializer bytes = new ByteArrayDeserializer();
    try (KafkaConsumer<byte[], byte[]> consumer =
        new KafkaConsumer<>(settings.kafka(), bytes, bytes)) {
      List<TopicPartition> partitions =
          consumer.partitionsFor(topic).stream()
              .map(partition -> new TopicPartition(topic, partition.partition()))
              .toList();
      consumer.assign(partitions);
      consumer.seekToBeginning(partitions);
      Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
      List<ConsumerRecord<byte[], byte[]>> deadLetters = new ArrayList<>();
      while (partitions.stream().anyMatch(each -> consumer.position(each) < ends.get(each))) {
        consumer.poll(Duration.ofMillis(100)).forEach(deadLetters::add);
      }
      return deadLetters;
    }
  }

  /** Returns once the running job has completed another checkpoint. */
  public void awaitCheckpoint() throws Exception {
    try (FlinkCluster flink = new FlinkCluster(settings)) {
      flink.find(FootfallJob.name(name)).orElseThrow().awaitCheckpoint();
    }
  }

  @Override
  public void close() throws Exception {
    try (FlinkCluster flink = new FlinkCluster(settings)) {
      Optional<ClusterJob> job = flink.find(FootfallJob.name(name));
      if (job.isPresent()) {
        job.get().cancel();
      }
    }
  }
}
