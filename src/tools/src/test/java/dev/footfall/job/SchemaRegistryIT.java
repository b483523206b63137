package dev.footfall.job;

import static dev.footfall.format.Producers.EVENT;
import static dev.footfall.format.Producers.EVENT_FIELDS;
import static dev.footfall.format.Producers.field;
import static dev.footfall.format.Producers.schema;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.footfall.format.Producers;
import dev.footfall.format.registry.StandInRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class SchemaRegistryIT {
  private static final Duration PATIENCE = Duration.ofSeconds(120);
  private static final String FIRST =
      schema(EVENT_FIELDS, field("n", "'int'"), field("note", "'string'"));
  private static final String SECOND =
      schema(field("coupon", "'int'"), field("n", "'long'"), EVENT_FIELDS);
  private static final String THIRD = schema(field("n", "'double'"), EVENT_FIELDS);

  @TempDir Path folder;
  private TestPipeline pipeline;
  private StandInRegistry registry;

  @BeforeEach
  void start() throws IOException {
    pipeline = new TestPipeline(folder, Map.of());
    registry = new StandInRegistry();
  }

  @AfterEach
  void stop() throws Exception {
    pipeline.close();
    registry.close();
  }

  @Test
  void onlyWrongRecordsAreRejectedWhileSchemasChangeAndTheRegistryGoesDown() throws Exception {
    define("", "");
    pipeline.run("run", "--sql=" + pipeline.sql, "--detach");
    produce(record(FIRST, "'n':1,'note':'hi'"));
    awaitFeature("total", 1);
    pipeline.awaitCheckpoint();

    registry.setDown(true);
    produce(record(SECOND, "'n':20,'coupon':7"), record(FIRST, "'n':300,'note':'ho'"));
    await()
        .during(Duration.ofMinutes(1))
        .atMost(PATIENCE)
        .pollInterval(Duration.ofSeconds(5))
        .until(() -> pipeline.deadLetters().isEmpty());
    assertThat(feature("total")).isEqualTo(1);
    pipeline.close();
    assertThat(pipeline.run("run", "--sql=" + pipeline.sql, "--detach").err())
        .contains("Warning: The schema registry at " + registry.url());
    registry.setDown(false);
    byte[] third = record(THIRD, "'n':4000");
    produce(third);
    awaitFeature("total", 4321);
    assertThat(pipeline.deadLetters()).isEmpty();

    String late = schema(EVENT_FIELDS, field("n", "'long'"));
    produce(
        Producers.framed(4, Producers.avro(late, EVENT + ",'n':50000")),
        Arrays.copyOf(third, third.length - 1));
    await().atMost(PATIENCE).until(() -> pipeline.deadLetters().size() == 2);
    assertThat(pipeline.run("dead-letters", "--reason=malformed").out())
        .contains("unknown schema id 4", "cut short", "\\x00000000");

    assertThat(registry.register(pipeline.name + "-value", late)).isEqualTo(4);
    assertThat(pipeline.run("dead-letters", "--resend").err()).contains("Sent 1 record");
    Path file =
        Files.writeString(
            folder.resolve("more.csv"),
            "user_id,event_type,event_time,n,source\nann,buy,2024-03-10,600000,web\n");
    pipeline.run("send", "--sql=" + pipeline.sql, "--input=" + file);
    awaitFeature("total", 654321);
    awaitFeature("from_web", 654321);

    define(", coupon INT", ", SUM(coupon) AS coupons");
    pipeline.run("upgrade", "--sql=" + pipeline.sql);
    awaitFeature("coupons", 7);
    assertThat(pipeline.deadLetters()).hasSize(2);
  }

  private void define(String columns, String features) throws IOException {
    Files.writeString(
        pipeline.sql,
        """
        SET 'pipeline.name' = '%1$s';
        CREATE TABLE e (
          user_id STRING, event_type STRING, event_time TIMESTAMP_LTZ(3), n BIGINT,
          source STRING METADATA FROM 'headers.source' %3$s
        ) WITH ('connector' = 'footfall', 'topic' = '%1$s', 'format' = 'avro-confluent', 'avro-confluent.url' = '%2$s');
        CREATE VIEW user_profile AS
        SELECT user_id, SUM(n) AS total, SUM(n) FILTER (WHERE source = 'web') AS from_web %4$s
        FROM e GROUP BY user_id;
        """
            .formatted(pipeline.name, registry.url(), columns, features));
  }

  private byte[] record(String schema, String fields) throws IOException {
    return Producers.framed(
        registry.register(pipeline.name + "-value", schema),
        Producers.avro(schema, EVENT + "," + fields));
  }

  private void produce(byte[]... values) {
    ByteArraySerializer bytes = new ByteArraySerializer();
    try (KafkaProducer<byte[], byte[]> producer =
        new KafkaProducer<>(pipeline.settings.kafka(), bytes, bytes)) {
      for (byte[] value : values) {
        producer.send(
            new ProducerRecord<byte[], byte[]>(
                pipeline.name,
                0,
                null,
                value,
                List.of(new RecordHeader("source", "web".getBytes(UTF_8)))));
      }
    }
  }

  private long feature(String name) {
    JsonNode row = pipeline.export("user_profile").get("ann");
    return row == null ? 0 : row.path("stat:" + name).asLong();
  }

  private void awaitFeature(String name, long value) {
    await()
        .atMost(PATIENCE)
        .pollInterval(Duration.ofSeconds(1))
        .untilAsserted(() -> assertThat(feature(name)).isEqualTo(value));
  }
}
