package dev.footfall.pipeline.deadletter;

import dev.footfall.config.Settings;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.DescribeConfigsOptions;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Opens a Kafka producer whose batches fit the size limit of the dead-letter topic.
 *
 * <p>When the broker refuses a batch as too large, Kafka's producer splits the batch, but only down
 * to {@code batch.size}. If the topic's limit were lower than that, the producer would resend the
 * same batch until it timed out.
 */
final class DeadLetterProducer {
  private static final Logger LOG = LoggerFactory.getLogger(DeadLetterProducer.class);
  private static final int TIMEOUT_MILLIS = 15_000;
  private static final long BATCH_BYTES = 16_384;

  private DeadLetterProducer() {}

  static Producer<byte[], byte[]> open(Settings settings, String topic) {
    Properties properties = settings.kafka();
    long batch = Math.min(BATCH_BYTES, topicLimit(settings, topic) / 2);
    for (String limit :
        List.of(ProducerConfig.MAX_REQUEST_SIZE_CONFIG, ProducerConfig.BUFFER_MEMORY_CONFIG)) {
      if (properties.containsKey(limit)) {
        batch = Math.min(batch, Long.parseLong(properties.getProperty(limit).strip()));
      }
    }
    properties.put(ProducerConfig.BATCH_SIZE_CONFIG, Long.toString(batch));
    // With compression, a record that fitted the event topic only because it was compressed need
    // not be truncated.
    properties.putIfAbsent(ProducerConfig.COMPRESSION_TYPE_CONFIG, "lz4");
    // Without acknowledgements, the writer would not learn that a dead letter was refused.
    properties.put(ProducerConfig.ACKS_CONFIG, "all");
    return new KafkaProducer<>(properties, new ByteArraySerializer(), new ByteArraySerializer());
  }

  /**
   * Returns the size of the largest batch that the topic accepts. If the limit cannot be read,
   * returns 0, which turns batching off.
   */
  private static long topicLimit(Settings settings, String topic) {
    ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
    try (Admin admin = Admin.create(settings.kafka())) {
      Config config =
          admin
              .describeConfigs(
                  List.of(resource), new DescribeConfigsOptions().timeoutMs(TIMEOUT_MILLIS))
              .all()
              .get()
              .get(resource);
      return Stream.of(TopicConfig.MAX_MESSAGE_BYTES_CONFIG, TopicConfig.SEGMENT_BYTES_CONFIG)
          .map(Objects.requireNonNull(config)::get)
          .filter(entry -> entry != null && entry.value() != null)
          .mapToLong(entry -> Long.parseLong(entry.value()))
          .min()
          .orElse(0);
    } catch (ExecutionException e) {
      LOG.warn(
          "Dead letters go one at a time, since the limits of {} cannot be read: {}",
          topic,
          e.getMessage());
      return 0;
    } catch (InterruptedException e) {
      throw new InterruptException(e);
    }
  }
}
