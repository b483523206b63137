package dev.footfall.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.job.TestPipeline;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;

/** Publishes random events from a seed, and remembers the ones that the job must count. */
final class EventSender implements AutoCloseable {
  static final int PARTITIONS = 4;
  private static final List<String> TYPES = List.of("pv", "pv", "cart", "buy");

  private final Random random;
  private final String topic;
  private final KafkaProducer<String, String> producer;
  private final Queue<SentEvent> sent = new ConcurrentLinkedQueue<>();
  private final AtomicLong ids = new AtomicLong();
  private final AtomicReference<Exception> failure = new AtomicReference<>();
  private Thread traffic;
  private volatile boolean sending;

  EventSender(TestPipeline pipeline, long seed) {
    random = new Random(seed);
    topic = pipeline.name;
    producer =
        producer(
            pipeline,
            Map.of(
                "linger.ms",
                "5",
                "batch.size",
                "131072",
                "delivery.timeout.ms",
                "600000",
                "max.block.ms",
                "600000"));
  }

  static KafkaProducer<String, String> producer(TestPipeline pipeline, Map<String, String> more) {
    Properties properties = pipeline.settings.kafka();
    // With more than one request in flight, a new partition can lose its first batch (KAFKA-15591).
    properties.put("max.in.flight.requests.per.connection", "1");
    properties.putAll(more);
    return new KafkaProducer<>(properties, new StringSerializer(), new StringSerializer());
  }

  /** Creates an event with the current time, without sending it. */
  SentEvent event(String user, int partition) {
    return event(user, partition, "p" + random.nextInt(40), 0);
  }

  SentEvent event(String user, int partition, String product, long late) {
    return new SentEvent(
        "e" + ids.incrementAndGet(),
        user,
        TYPES.get(random.nextInt(TYPES.size())),
        System.currentTimeMillis() - late,
        product,
        random.nextInt(1_000),
        partition,
        -1);
  }

  ProducerRecord<String, String> record(SentEvent event) {
    return new ProducerRecord<>(topic, event.partition(), event.user(), event.json());
  }

  void send(SentEvent event) {
    producer.send(
        record(event),
        (metadata, error) -> {
          if (error == null) {
            sent.add(event.at(metadata));
          } else {
            failure.set(error);
          }
        });
  }

  /**
   * Sends events of randomly chosen users. A tenth of the events are up to three days late, and
   * some are sent twice.
   */
  void sendMixed(int events, int users) {
    for (int i = 0; i < events; i++) {
      int user = random.nextInt(users);
      long late = random.nextInt(10) == 0 ? random.nextLong(3 * 86_400_000L) : 0;
      SentEvent event = event("u" + user, user % PARTITIONS, "p" + random.nextInt(40), late);
      send(event);
      if (random.nextInt(20) == 0) {
        producer.send(record(event));
      }
    }
  }

  /** Sends about 200 events a second in the background, until {@link #events} is called. */
  void startTraffic(int users) {
    sending = true;
    traffic =
        new Thread(
            () -> {
              while (sending) {
                sendMixed(4, users);
                LockSupport.parkNanos(20_000_000);
              }
            });
    traffic.start();
  }

  void flush() {
    producer.flush();
    assertThat(failure.get()).isNull();
  }

  /** Stops the background traffic, and returns all events that the job must count. */
  List<SentEvent> events() throws InterruptedException {
    sending = false;
    if (traffic != null) {
      traffic.join();
    }
    flush();
    return List.copyOf(sent);
  }

  /** Adds an event that another producer has sent to those that the job must count. */
  void expect(SentEvent event) {
    sent.add(event);
  }

  void forget(Predicate<SentEvent> lost) {
    flush();
    sent.removeIf(lost);
  }

  @Override
  public void close() {
    sending = false;
    producer.close(Duration.ofSeconds(1));
  }
}
