package dev.footfall.pipeline.deadletter;

import dev.footfall.config.Settings;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.metrics.groups.SinkWriterMetricGroup;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.errors.RecordBatchTooLargeException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends one subtask's dead letters to Kafka. A checkpoint waits until Kafka has acknowledged all of
 * them.
 *
 * <p>A dead letter that is too large never fails the task, because the task would read the same
 * record again after its restart. The dead letter is truncated instead, and is only logged if even
 * an empty one does not fit.
 */
final class DeadLetterWriter implements SinkWriter<DeadLetter> {
  private static final Logger LOG = LoggerFactory.getLogger(DeadLetterWriter.class);

  /**
   * The writer flushes after this many bytes, to bound its memory. It keeps each dead letter until
   * Kafka acknowledges it, and the producer's own buffer limit counts only compressed bytes.
   */
  private static final long MAX_UNFLUSHED_BYTES = 16 << 20;

  private final Settings settings;
  private final String topic;
  private final String pipeline;
  private final SinkWriterMetricGroup metrics;
  private final Queue<OutgoingDeadLetter> tooLarge = new ConcurrentLinkedQueue<>();
  private final AtomicReference<@Nullable Exception> failure = new AtomicReference<>();
  private @Nullable Producer<byte[], byte[]> producer;
  private long unflushedBytes;

  DeadLetterWriter(
      Settings settings, String topic, String pipeline, SinkWriterMetricGroup metrics) {
    this.settings = settings;
    this.topic = topic;
    this.pipeline = pipeline;
    this.metrics = metrics;
  }

  @Override
  public void write(DeadLetter deadLetter, Context context) throws IOException {
    send(OutgoingDeadLetter.of(deadLetter));
    metrics.getNumRecordsSendCounter().inc();
    resendRefused();
    if (unflushedBytes > MAX_UNFLUSHED_BYTES) {
      flush(false);
    }
  }

  @Override
  public void flush(boolean endOfInput) throws IOException {
    do {
      if (producer != null) {
        producer.flush();
      }
    } while (resendRefused());
    unflushedBytes = 0;
  }

  @Override
  public void close() {
    if (producer != null) {
      producer.close(Duration.ZERO);
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The callback gets the outcome.
  private void send(OutgoingDeadLetter deadLetter) {
    if (producer == null) {
      producer = DeadLetterProducer.open(settings, topic);
    }
    unflushedBytes += deadLetter.longestPart();
    producer.send(
        deadLetter.toRecord(topic, pipeline),
        (ack, error) -> {
          if (error instanceof RecordTooLargeException
              || error instanceof RecordBatchTooLargeException) {
            tooLarge.add(deadLetter);
          } else if (error != null) {
            failure.compareAndSet(null, error);
          }
        });
  }

  /**
   * Truncates and resends the dead letters that Kafka refused as too large, and returns whether
   * there were any. Throws if a send has failed for another reason.
   */
  private boolean resendRefused() throws IOException {
    Exception error = failure.get();
    if (error != null) {
      throw new IOException("Cannot write a dead letter to the topic " + topic, error);
    }
    boolean any = false;
    for (OutgoingDeadLetter deadLetter = tooLarge.poll();
        deadLetter != null;
        deadLetter = tooLarge.poll()) {
      any = true;
      Optional<OutgoingDeadLetter> shorter = deadLetter.shortened();
      if (shorter.isPresent()) {
        send(shorter.get());
      } else {
        metrics.getNumRecordsSendErrorsCounter().inc();
        LOG.error(
            "The record at {} was rejected as {}, and has no dead letter: even an empty one is too large for {}. Raise that topic's max.message.bytes, or kafka.max.request.size.",
            deadLetter.position(),
            deadLetter.reason().code(),
            topic);
      }
    }
    return any;
  }
}
