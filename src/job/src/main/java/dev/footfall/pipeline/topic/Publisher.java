package dev.footfall.pipeline.topic;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.footfall.FootfallException;
import dev.footfall.config.Settings;
import dev.footfall.event.AnonymousUser;
import dev.footfall.event.BadRecord;
import dev.footfall.event.Decoded;
import dev.footfall.event.EventSettings;
import dev.footfall.event.RawRecord;
import dev.footfall.event.Reason;
import dev.footfall.event.Rejection;
import dev.footfall.format.EventDecoder;
import dev.footfall.format.RecordEncoder;
import dev.footfall.format.VersionEncoder;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.Metadata;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.LongConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/**
 * Publishes records to the event table's topic, which must already exist. A publisher must be used
 * from one thread only.
 *
 * <p>Each record's Kafka key is its user id or its primary key, unless a column reads the key, and
 * the producer is idempotent, so each user's records keep their order even when a send is retried.
 */
public final class Publisher implements AutoCloseable {
  private static final int PROGRESS_RECORDS = 10_000;

  /** How many bytes of a record are published if Kafka refuses the record as too large. */
  private static final int EXCERPT_BYTES = 256;

  private static final Rejection TOO_LARGE_FOR_KAFKA =
      new Rejection(Reason.TOO_LARGE, "the record is larger than Kafka accepts");

  private final String topic;
  private final Settings settings;
  private final EventDecoder decoder;
  private final RecordEncoder encoder;
  private final @Nullable VersionEncoder versions;
  private final boolean readsKey;
  private final Producer<byte[], byte[]> producer;
  private final Queue<RawRecord> tooLarge = new ConcurrentLinkedQueue<>();
  private final AtomicReference<@Nullable Exception> failure = new AtomicReference<>();
  private long undecodable;
  private long encoded;
  private @Nullable String firstUnwritable;

  /**
   * Creates a publisher. It decodes records to find their user id, which may be a computed column,
   * so it needs {@code userCode} to load user-defined functions.
   */
  public Publisher(EventTable table, Settings settings, ClassLoader userCode) {
    this.topic = table.topic();
    this.settings = settings;
    Settings declaredOnly = settings.with(Map.of(EventSettings.KEEP_UNDECLARED.key(), "false"));
    this.decoder = new EventDecoder(table, declaredOnly, userCode);
    this.encoder = new RecordEncoder(table, userCode);
    this.versions = table.keyed() ? new VersionEncoder(table, userCode) : null;
    this.readsKey = table.fields().stream().anyMatch(field -> Metadata.isKey(field.source()));
    try {
      this.producer =
          new KafkaProducer<>(
              properties(settings), new ByteArraySerializer(), new ByteArraySerializer());
    } catch (KafkaException e) {
      throw KafkaFailure.of("open a connection", settings, e);
    }
  }

  /**
   * Publishes all the records, and returns their number once Kafka has acknowledged them.
   *
   * @param progress receives the number of records sent so far, after every 10,000 records
   */
  public long publish(Iterator<RawRecord> records, LongConsumer progress) {
    long count = 0;
    while (records.hasNext()) {
      send(records.next());
      if (++count % PROGRESS_RECORDS == 0) {
        progress.accept(count);
      }
    }
    flush();
    return count;
  }

  /**
   * Sends a record asynchronously. Call {@link #flush} to be sure that Kafka has it. A text row is
   * written in the table's format, unless the table rejects it: the job must then see the same
   * text.
   */
  public void send(RawRecord record) {
    Decoded decoded = decoder.decode(record, System.currentTimeMillis());
    if (decoded instanceof Rejection) {
      undecodable++;
      produceRejected(record);
    } else if (versions != null) {
      VersionEncoder keyed = versions;
      encoded(record, row -> keyed.encode(row, decoded.rows()))
          .forEach(written -> produce(written.envelope().key(), written));
    } else {
      encodeAndProduce(
          decoded.rows().stream()
              .findFirst()
              .map(row -> AnonymousUser.is(row.user()) ? row.id() : row.user())
              .orElse(null),
          record);
    }
    handleFailedSends();
  }

  /** Like {@link #send(RawRecord)}, but skips decoding because the caller knows the user id. */
  public void send(String user, RawRecord record) {
    if (versions != null) {
      send(record);
      return;
    }
    encodeAndProduce(user, record);
    handleFailedSends();
  }

  /** Returns once Kafka has acknowledged everything sent so far. */
  public void flush() {
    producer.flush();
    handleFailedSends();
    producer.flush();
    handleFailedSends();
  }

  /** Returns how many of the sent records could not be decoded. The job will reject those. */
  public long undecodable() {
    return undecodable;
  }

  /** Says why the first row that the table accepts but its format cannot hold was not written. */
  public Optional<String> firstUnwritable() {
    return Optional.ofNullable(firstUnwritable);
  }

  /** Abandons whatever has not been flushed. */
  @Override
  public void close() {
    producer.close(Duration.ZERO);
  }

  private void encodeAndProduce(@Nullable String owner, RawRecord record) {
    for (RawRecord written : encoded(record, row -> List.of(encoder.encode(row)))) {
      produce(
          readsKey ? written.envelope().key() : owner == null ? null : owner.getBytes(UTF_8),
          written);
    }
  }

  /** Returns the records to send. If the row cannot be written, it is sent as rejected instead. */
  private List<RawRecord> encoded(RawRecord record, Function<RawRecord, List<RawRecord>> encoding) {
    try {
      List<RawRecord> written = encoding.apply(record);
      encoded += written.size();
      return written;
    } catch (BadRecord e) {
      String why = "cannot be written in the table's format: " + e.rejection().detail();
      // The cause is then most likely the schema, and every later row would fail too.
      if (encoded == 0) {
        throw new FootfallException(
            "%s %s.".formatted(Objects.requireNonNullElse(record.origin(), "A row"), why), e);
      }
      undecodable++;
      firstUnwritable = firstUnwritable == null ? record.origin() + " " + why : firstUnwritable;
      produceRejected(
          record.markedRejected(new Rejection(e.rejection().reason(), "the row " + why)));
      return List.of();
    }
  }

  /** A keyed table's topic may be compacted, and then takes no record without a key. */
  private void produceRejected(RawRecord record) {
    produce(versions == null ? null : ("rejected " + record.origin()).getBytes(UTF_8), record);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The callback gets the outcome.
  private void produce(byte @Nullable [] key, RawRecord record) {
    try {
      producer.send(
          RecordHeaders.write(topic, key, record), (ack, error) -> completed(record, error));
    } catch (KafkaException e) {
      throw KafkaFailure.of("publish to " + topic, settings, e);
    }
  }

  private void completed(RawRecord record, @Nullable Exception error) {
    byte[] value = record.value();
    if (error instanceof RecordTooLargeException && value != null && value.length > EXCERPT_BYTES) {
      tooLarge.add(record.markedRejected(TOO_LARGE_FOR_KAFKA, EXCERPT_BYTES));
    } else if (error != null) {
      failure.compareAndSet(null, error);
    }
  }

  /**
   * Sends a marked excerpt of each record that was too large, and throws if any send has failed for
   * another reason.
   */
  private void handleFailedSends() {
    for (RawRecord marked = tooLarge.poll(); marked != null; marked = tooLarge.poll()) {
      produceRejected(marked);
    }
    Exception error = failure.get();
    if (error != null) {
      throw KafkaFailure.of("publish to " + topic, settings, error);
    }
  }

  public static Properties properties(Settings settings) {
    Properties properties = settings.kafka();
    properties.putIfAbsent(ProducerConfig.BATCH_SIZE_CONFIG, "131072");
    properties.putIfAbsent(ProducerConfig.LINGER_MS_CONFIG, "5");
    properties.putIfAbsent(ProducerConfig.COMPRESSION_TYPE_CONFIG, "lz4");
    properties.putIfAbsent(ProducerConfig.MAX_BLOCK_MS_CONFIG, "25000");
    properties.put(ProducerConfig.ACKS_CONFIG, "all");
    properties.put(ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG, "true");
    return properties;
  }
}
