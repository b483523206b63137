package dev.footfall.serving.log;

import dev.footfall.FootfallException;
import dev.footfall.config.Settings;
import dev.footfall.pipeline.topic.KafkaFailure;
import dev.footfall.pipeline.topic.Publisher;
import dev.footfall.pipeline.topic.TopicScan;
import dev.footfall.pipeline.topic.Topics;
import dev.footfall.time.Durations;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.function.Consumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/** The Kafka topic of one namespace's request log. */
public record RequestLogTopic(Settings settings) {
  /** The records that a topic held at one moment, which can be read more than once. */
  @FunctionalInterface
  public interface Records {
    void forEach(Consumer<byte @Nullable []> action);
  }

  /** How much later than its request a record's timestamp may be, if the broker sets it. */
  private static final long DELIVERY_MILLIS = Duration.ofMinutes(5).toMillis();

  /** Room for one very large row, which then has to fit the topic's limit when compressed. */
  private static final int MAX_RECORD_BYTES = 16 << 20;

  public String name() {
    return RequestLogSettings.topic(settings);
  }

  /** Creates the topic unless it exists, and only then a producer, which could create it too. */
  Producer<byte[], byte[]> openProducer() {
    try (Topics topics = new Topics(settings)) {
      topics.ensureExpiring(name(), settings.get(RequestLogSettings.RETENTION));
    }
    Properties properties = Publisher.properties(settings);
    properties.putIfAbsent(ProducerConfig.MAX_REQUEST_SIZE_CONFIG, "" + MAX_RECORD_BYTES);
    try {
      return new KafkaProducer<>(properties, new ByteArraySerializer(), new ByteArraySerializer());
    } catch (KafkaException e) {
      throw KafkaFailure.of("open a connection", settings, e);
    }
  }

  /** Returns the records of the requests between two times, and some others. */
  public Records between(long from, long to) {
    try (Topics topics = new Topics(settings)) {
      Map<Integer, Long> first = topics.offsetsAt(name(), Math.max(0, from - DELIVERY_MILLIS));
      Map<Integer, Long> ends = topics.offsetsAt(name(), Math.max(0, to + DELIVERY_MILLIS));
      if (ends.isEmpty()) {
        throw new FootfallException(
            "There is no request log, because the topic %s does not exist. Start `footfall serve` with %s above 0."
                .formatted(name(), RequestLogSettings.SHARE.key()));
      }
      return action ->
          TopicScan.between(name(), settings, first, ends, record -> action.accept(record.value()));
    }
  }

  /**
   * Says what the log still holds of an erased user. Empty if there is no log.
   *
   * @param likely whether to assume a log if Kafka will not say, as when it lacks a permission
   */
  public Optional<String> afterErasure(boolean likely) {
    String until;
    try (Topics topics = new Topics(settings)) {
      if (topics.latestOffsets(name()).isEmpty()) {
        return Optional.empty();
      }
      until =
          topics
              .longestLife(name())
              .map(life -> "for up to " + Durations.format(life.toMillis()) + " after each request")
              .orElse("for ever, because the topic has no time limit");
    } catch (FootfallException failure) {
      return Optional.of(
              "If requests are logged in %s, the user's stay until its retention ends. %s"
                  .formatted(name(), failure.getMessage()))
          .filter(unused -> likely);
    }
    return Optional.of(
        "The request log %s keeps the user's logged requests, with their columns, features and outputs, %s. `footfall skew` leaves them out."
            .formatted(name(), until));
  }
}
