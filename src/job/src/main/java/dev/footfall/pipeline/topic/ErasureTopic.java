package dev.footfall.pipeline.topic;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.footfall.FootfallException;
import dev.footfall.config.Settings;
import dev.footfall.schema.Subscription;
import dev.footfall.store.meta.Erasure;
import dev.footfall.store.meta.ErasureLog;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/**
 * The compacted Kafka topic {@code <topic>.erasures}, through which namespaces that read the same
 * event topic share their erasures. Without it, a pipeline in another namespace would read an
 * erased user's records from Kafka and store them again. The topic is created with its first entry,
 * so it does not exist until a user has been erased.
 */
public final class ErasureTopic {
  static final String SUFFIX = ".erasures";

  private static final ObjectMapper JSON =
      new ObjectMapper().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

  private final String name;
  private final Settings settings;
  private final Consumer<FootfallException> onFailure;

  /**
   * Returns a handle for each of the topics that an event table reads. Only a pattern contacts
   * Kafka.
   */
  public static List<ErasureTopic> of(
      Subscription subscription, Settings settings, Consumer<FootfallException> onFailure) {
    try (Topics topics = new Topics(settings)) {
      return topics.named(subscription).stream()
          .map(topic -> new ErasureTopic(topic, settings, onFailure))
          .toList();
    } catch (FootfallException failure) {
      onFailure.accept(failure);
      return List.of();
    }
  }

  /**
   * Creates a handle without contacting Kafka.
   *
   * @param onFailure receives any failure to use the topic, and either warns or throws
   */
  public ErasureTopic(String eventTopic, Settings settings, Consumer<FootfallException> onFailure) {
    name = eventTopic + SUFFIX;
    this.settings = settings;
    this.onFailure = onFailure;
  }

  /** Returns whether Kafka denied the request, as opposed to being unreachable. */
  public static boolean isRefusal(FootfallException failure) {
    return ExceptionUtils.getThrowableList(failure).stream()
        .anyMatch(
            cause ->
                cause instanceof AuthorizationException
                    || cause instanceof PolicyViolationException);
  }

  /**
   * Copies entries in both directions, so that the topic and the namespace's log each have them
   * all.
   */
  public void exchange(ErasureLog log) {
    attempt(
        topics -> {
          Set<Erasure> published = read(topics);
          Set<Erasure> own = log.entries();
          published.stream().filter(entry -> !own.contains(entry)).forEach(log::append);
          write(own, published, topics);
        });
  }

  /** Reads the topic and changes nothing, to find out early whether an exchange would fail. */
  public void checkReadable() {
    attempt(this::read);
  }

  private void attempt(Consumer<Topics> work) {
    try (Topics topics = new Topics(settings)) {
      work.accept(topics);
    } catch (FootfallException failure) {
      onFailure.accept(failure);
    }
  }

  private Set<Erasure> read(Topics topics) {
    Set<Erasure> entries = new HashSet<>();
    if (!topics.latestOffsets(name).isEmpty()) {
      TopicScan.forEach(
          name,
          settings,
          record -> {
            if (record.value() != null) {
              entries.add(parse(record));
            }
          });
    }
    return entries;
  }

  private Erasure parse(ConsumerRecord<byte[], byte[]> record) {
    try {
      return JSON.readValue(record.value(), Erasure.class);
    } catch (IOException e) {
      throw new FootfallException(
          "The record at offset %d of %s is not an erasure. Only Footfall may write to that topic: delete it, and run `footfall erase` or `upgrade` in the namespace that has the erasures."
              .formatted(record.offset(), name),
          e);
    }
  }

  /**
   * Writes the entries that the topic lacks. Each gets a unique key, so that compaction keeps them
   * all.
   */
  private void write(Set<Erasure> entries, Set<Erasure> published, Topics topics) {
    if (published.containsAll(entries)) {
      return;
    }
    ByteArraySerializer bytes = new ByteArraySerializer();
    topics.ensureCompacted(name);
    try (Producer<byte[], byte[]> producer =
        new KafkaProducer<>(Publisher.properties(settings), bytes, bytes)) {
      List<Future<RecordMetadata>> sent = new ArrayList<>();
      for (Erasure entry : entries) {
        if (!published.contains(entry)) {
          byte[] value = JSON.writeValueAsBytes(entry);
          sent.add(producer.send(new ProducerRecord<>(name, DigestUtils.sha256(value), value)));
        }
      }
      for (Future<RecordMetadata> reply : sent) {
        reply.get();
      }
    } catch (KafkaException | ExecutionException | IOException e) {
      throw KafkaFailure.of("write to " + name, settings, e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw KafkaFailure.of("write to " + name, settings, e);
    }
  }
}
