package dev.footfall.serving.log;

import dev.footfall.FootfallException;
import dev.footfall.config.Settings;
import dev.footfall.pipeline.topic.KafkaFailure;
import dev.footfall.serving.Answer;
import dev.footfall.store.hbase.StoreSettings;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.jspecify.annotations.Nullable;

/**
 * Logs a share of the answers. A request's thread only puts its answer in a queue. One background
 * thread does everything else, including the first contact with Kafka. Every sampled request is in
 * the end counted once, under one {@link Outcome}.
 */
public final class RequestLog implements AutoCloseable {
  static final long QUEUE_BYTES = 32 << 20;

  private static final Duration RETRY = Duration.ofSeconds(5);
  private static final Duration FLUSH = Duration.ofSeconds(3);
  private static final long POLL_MILLIS = 100;
  private static final int VALUE_BYTES = 24;
  private static final int ROW_BYTES = 128;

  /** What became of a sampled request. */
  public enum Outcome {
    /** Kafka has acknowledged all its records. */
    LOGGED,
    /** Kafka was too slow, or the requests came too fast. */
    QUEUE_FULL,
    /** The request is larger than the queue, or one of its rows is too large for the topic. */
    TOO_LARGE,
    /** Kafka could not be reached, or refused. */
    KAFKA_ERROR
  }

  private record Entry(Answer answer, long answeredAt, long bytes) {}

  private final Settings settings;
  private final double share;
  private final String topic;
  private final Supplier<Producer<byte[], byte[]>> connect;
  private final Duration retry;
  private final Consumer<String> notices;
  private final BlockingQueue<Entry> queue = new LinkedBlockingQueue<>();
  private final AtomicLong queuedBytes = new AtomicLong();
  private final Map<Outcome, Long> counts = new ConcurrentHashMap<>();
  private final AtomicBoolean failing = new AtomicBoolean();
  private final Thread sender = new Thread(this::sendUntilClosed, "footfall-request-log");
  private volatile boolean closing;

  // Only the sender's thread uses these.
  private @Nullable Producer<byte[], byte[]> producer;
  private long nextAttempt = System.nanoTime();

  RequestLog(
      Settings settings,
      Supplier<Producer<byte[], byte[]>> connect,
      Duration retry,
      Consumer<String> notices) {
    this.settings = settings;
    this.connect = connect;
    this.retry = retry;
    this.notices = notices;
    share = settings.get(RequestLogSettings.SHARE);
    topic = RequestLogSettings.topic(settings);
    sender.setDaemon(true);
    if (share > 0) {
      sender.start();
    }
  }

  /**
   * Opens the log without waiting for Kafka. With a share of 0, it never uses Kafka.
   *
   * @param notices is told when Kafka starts to fail, and when it works again
   */
  public static RequestLog open(Settings settings, Consumer<String> notices) {
    return new RequestLog(settings, new RequestLogTopic(settings)::openProducer, RETRY, notices);
  }

  /** Logs the answer if it falls in the sample. This never blocks or throws. */
  public void offer(Answer answer) {
    if (ThreadLocalRandom.current().nextDouble() >= share) {
      return;
    }
    long bytes = bytes(answer);
    if (queuedBytes.addAndGet(bytes) > QUEUE_BYTES) {
      queuedBytes.addAndGet(-bytes);
      record(bytes > QUEUE_BYTES ? Outcome.TOO_LARGE : Outcome.QUEUE_FULL);
    } else {
      queue.add(new Entry(answer, System.currentTimeMillis(), bytes));
    }
  }

  public long count(Outcome outcome) {
    return counts.getOrDefault(outcome, 0L);
  }

  /** Gives Kafka a few seconds to take what is queued, and abandons the rest. */
  @Override
  public void close() {
    closing = true;
    try {
      sender.join(FLUSH.toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    sender.interrupt();
  }

  private void sendUntilClosed() {
    try {
      while (!closing || !queue.isEmpty()) {
        connectIfDue();
        Entry entry = queue.poll(POLL_MILLIS, TimeUnit.MILLISECONDS);
        if (entry != null) {
          send(entry);
          queuedBytes.addAndGet(-entry.bytes());
        }
      }
      disconnect(FLUSH);
    } catch (InterruptedException outOfTime) {
      disconnect(Duration.ZERO);
    }
  }

  private void connectIfDue() {
    if (producer == null && System.nanoTime() - nextAttempt >= 0) {
      try {
        producer = connect.get();
      } catch (RuntimeException e) {
        report(e);
      }
      nextAttempt = System.nanoTime() + retry.toNanos();
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The callback gets the outcome.
  private void send(Entry entry) {
    Producer<byte[], byte[]> open = producer;
    if (open == null) {
      record(Outcome.KAFKA_ERROR);
      return;
    }
    String id = UUID.randomUUID().toString();
    byte[] key = id.getBytes(StandardCharsets.UTF_8);
    Delivery delivery = new Delivery();
    try {
      List<byte[]> parts =
          RecordWriter.write(
              entry.answer(), settings.get(StoreSettings.NAMESPACE), id, entry.answeredAt());
      delivery.unacknowledged.set(parts.size());
      for (int i = 0; i < parts.size() && !delivery.ended.get(); i++) {
        open.send(
            new ProducerRecord<>(topic, null, entry.answer().now(), key, parts.get(i)), delivery);
      }
    } catch (RuntimeException e) {
      delivery.onCompletion(null, e);
    }
    // A producer can stay broken after an error, and a deleted topic has to be created again.
    if (failing.get() && System.nanoTime() - nextAttempt >= 0) {
      disconnect(retry);
    }
  }

  private void disconnect(Duration flush) {
    Producer<byte[], byte[]> open = producer;
    producer = null;
    try {
      if (open != null) {
        open.close(flush);
      }
    } catch (RuntimeException e) {
      report(e);
    }
  }

  private void record(Outcome outcome) {
    counts.merge(outcome, 1L, Long::sum);
  }

  private void report(Exception failure) {
    if (!failing.getAndSet(true) && !closing) {
      Exception explained =
          failure instanceof FootfallException
              ? failure
              : KafkaFailure.of("write to " + topic, settings, failure);
      notices.accept("Requests are answered, but not logged. " + explained.getMessage());
    }
  }

  /** Estimates how much of the heap an answer holds. */
  private static long bytes(Answer answer) {
    long bytes = ROW_BYTES * (1L + answer.joins().size());
    for (int i = 0; i < answer.rows().size(); i++) {
      bytes += rowBytes(answer.requests().get(i)) + rowBytes(answer.rows().get(i));
    }
    for (Answer.InputRow input : answer.inputs()) {
      bytes += rowBytes(input.values()) + valueBytes(input.key());
    }
    return bytes;
  }

  private static long rowBytes(@Nullable Object[] row) {
    long bytes = ROW_BYTES;
    for (Object value : row) {
      bytes += valueBytes(value);
    }
    return bytes;
  }

  private static long valueBytes(@Nullable Object value) {
    long bytes = VALUE_BYTES;
    if (value instanceof String text) {
      bytes += VALUE_BYTES + text.length();
    } else if (value instanceof Map<?, ?> map) {
      bytes += valueBytes(map.keySet()) + valueBytes(map.values());
    } else if (value instanceof Collection<?> elements) {
      for (Object element : elements) {
        bytes += valueBytes(element);
      }
    }
    return bytes;
  }

  /** Counts a request when its last record is acknowledged, or when the first fails. */
  private final class Delivery implements Callback {
    final AtomicInteger unacknowledged = new AtomicInteger();
    final AtomicBoolean ended = new AtomicBoolean();

    @Override
    public void onCompletion(@Nullable RecordMetadata metadata, @Nullable Exception error) {
      if ((error == null && unacknowledged.decrementAndGet() > 0) || ended.getAndSet(true)) {
        return;
      }
      if (error == null) {
        if (failing.getAndSet(false)) {
          notices.accept("Requests are logged again.");
        }
        record(Outcome.LOGGED);
      } else if (error instanceof RecordTooLargeException) {
        record(Outcome.TOO_LARGE);
      } else {
        report(error);
        record(Outcome.KAFKA_ERROR);
      }
    }
  }
}
