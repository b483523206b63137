package dev.footfall.pipeline.deadletter;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.footfall.FootfallException;
import dev.footfall.config.Settings;
import dev.footfall.event.RawRecord;
import dev.footfall.pipeline.topic.KafkaFailure;
import dev.footfall.pipeline.topic.Publisher;
import dev.footfall.pipeline.topic.RecordHeaders;
import dev.footfall.pipeline.topic.TopicScan;
import dev.footfall.pipeline.topic.Topics;
import dev.footfall.schema.EventTable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InvalidProducerEpochException;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/**
 * Publishes copies of rejected records to the event topic, each at most once.
 *
 * <p>Each copy is committed in the same Kafka transaction as a receipt in the receipts topic, and a
 * copy that already has a receipt is skipped. Opening a resender fences any earlier resender of the
 * topic, and waits for its open transaction to end. The receipts that the new resender then reads
 * are therefore complete for as long as it is able to commit.
 */
public final class Resender implements AutoCloseable {
  private static final int BATCH_RECORDS = 1_000;
  private static final int BATCH_BYTES = 4 << 20;
  private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(5);

  private final EventTable table;
  private final Settings settings;
  private final Producer<byte[], byte[]> producer;
  private final Set<String> receipts;

  /**
   * The copies and receipts of the next transaction. They are buffered here so that the transaction
   * is short, because an open transaction blocks the topic's readers.
   */
  private final List<ProducerRecord<byte[], byte[]>> batch = new ArrayList<>();

  private int batchBytes;
  private long sent;

  public Resender(EventTable table, Settings settings) {
    this.table = table;
    this.settings = settings;
    Properties properties = properties(table, settings);
    try (Topics topics = new Topics(settings)) {
      topics.ensureReceipts(table);
      producer =
          new KafkaProducer<>(properties, new ByteArraySerializer(), new ByteArraySerializer());
    } catch (KafkaException e) {
      throw failure(table, settings, e);
    }
    try {
      producer.initTransactions();
      receipts = receipts(table, settings);
    } catch (KafkaException | FootfallException e) {
      producer.close(Duration.ZERO);
      throw e instanceof KafkaException ? failure(table, settings, e) : e;
    }
  }

  /** Returns the resend history, as text, of every copy that has been sent. */
  public static Set<String> receipts(EventTable table, Settings settings) {
    Set<String> histories = new HashSet<>();
    TopicScan.forEach(
        Topics.receipts(table),
        settings,
        receipt -> histories.add(new String(receipt.key(), UTF_8)));
    return histories;
  }

  /**
   * Queues a copy for its original's partition, unless a copy with the same resend history has
   * already been sent.
   */
  public void send(TopicPartition partition, RawRecord copy) {
    String history = Objects.requireNonNull(copy.resendHistory());
    if (!receipts.add(history)) {
      return;
    }
    byte[] key = history.getBytes(UTF_8);
    Headers headers = RecordHeaders.write(partition.topic(), key, copy).headers();
    batch.add(
        new ProducerRecord<>(partition.topic(), partition.partition(), key, copy.value(), headers));
    batch.add(new ProducerRecord<>(Topics.receipts(table), key, new byte[0]));
    byte[] value = copy.value();
    batchBytes += value == null ? 0 : value.length;
    if (batch.size() >= 2 * BATCH_RECORDS || batchBytes >= BATCH_BYTES) {
      var unused = commit();
    }
  }

  /** Commits what is queued, and returns how many copies this resender has sent in all. */
  @SuppressWarnings("FutureReturnValueIgnored") // The commit fails if any send has.
  public long commit() {
    if (!batch.isEmpty()) {
      try {
        producer.beginTransaction();
        batch.forEach(producer::send);
        producer.commitTransaction();
      } catch (KafkaException e) {
        throw failure(table, settings, e);
      }
      sent += batch.size() / 2;
      batch.clear();
      batchBytes = 0;
    }
    return sent;
  }

  /** Abandons whatever has not been committed. */
  @Override
  public void close() {
    producer.close(CLOSE_TIMEOUT);
  }

  private static FootfallException failure(EventTable table, Settings settings, Throwable failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof ProducerFencedException
          || cause instanceof InvalidProducerEpochException) {
        return new FootfallException(
            "Another resend to %s has taken over, or this one was too slow. Run it again to send what is left; nothing is sent twice."
                .formatted(table.topic()),
            failure);
      }
    }
    return KafkaFailure.of("resend to " + table.topic(), settings, failure);
  }

  private static Properties properties(EventTable table, Settings settings) {
    Properties properties = Publisher.properties(settings);
    if ("read_uncommitted".equals(properties.get(ConsumerConfig.ISOLATION_LEVEL_CONFIG))) {
      throw new FootfallException(
          "With kafka.isolation.level read_uncommitted, the job would also count the copies of an interrupted resend. Upgrade it without that setting first.");
    }
    properties.put(ProducerConfig.TRANSACTIONAL_ID_CONFIG, "footfall-resend-" + Topics.home(table));
    properties.putIfAbsent(ProducerConfig.TRANSACTION_TIMEOUT_CONFIG, "30000");
    return properties;
  }
}
