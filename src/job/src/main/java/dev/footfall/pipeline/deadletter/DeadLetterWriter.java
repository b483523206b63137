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
 * One task's producer of dead letters. A checkpoint waits for all of them. A letter's size never
 * fails the task, which would only meet the same record again after its restart.
 */
final class DeadLetterWriter implements SinkWriter<DeadLetter> {
  private static final Logger LOG = LoggerFactory.getLogger(DeadLetterWriter.class);

  /** Letters are kept until they are acknowledged, and Kafka counts only their compressed bytes. */
  private static final long MOST_UNFLUSHED_BYTES = 16 << 20;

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
  public void write(DeadLetter letter, Context context) throws IOException {
    send(OutgoingDeadLetter.of(letter));
    metrics.getNumRecordsSendCounter().inc();
    resendRefused();
    if (unflushedBytes > MOST_UNFLUSHED_BYTES) {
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
  private void send(OutgoingDeadLetter letter) {
    if (producer == null) {
      producer = DeadLetterProducer.open(settings, topic);
    }
    unflushedBytes += letter.longestPart();
    producer.send(
        letter.toRecord(topic, pipeline),
        (ack, error) -> {
          if (error instanceof RecordTooLargeException
              || error instanceof RecordBatchTooLargeException) {
            tooLarge.add(letter);
          } else if (error != null) {
            failure.compareAndSet(null, error);
          }
        });
  }

  /** Returns whether there were any. */
  private boolean resendRefused() throws IOException {
    Exception error = failure.get();
    if (error != null) {
      throw new IOException("Cannot write a dead letter to the topic " + topic, error);
    }
    boolean any = false;
    for (OutgoingDeadLetter letter = tooLarge.poll(); letter != null; letter = tooLarge.poll()) {
      any = true;
      Optional<OutgoingDeadLetter> shorter = letter.shortened();
      if (shorter.isPresent()) {
        send(shorter.get());
      } else {
        metrics.getNumRecordsSendErrorsCounter().inc();
        LOG.error(
            "The record at {} was rejected as {}, and has no dead letter: even an empty one is too large for {}. Raise that topic's max.message.bytes, or kafka.max.request.size.",
            letter.position(),
            letter.reason().code(),
            topic);
      }
    }
    return any;
  }
}
