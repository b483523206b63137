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

/** Publishes seeded events, and keeps those that must count. */
final class Ledger implements AutoCloseable {
  static final int PARTITIONS = 4;
  private static final List<String> TYPES = List.of("pv", "pv", "cart", "buy");

  private final Random random;
  private final String topic;
  private final KafkaProducer<String, String> producer;
  private final Queue<Sent> sent = new ConcurrentLinkedQueue<>();
  private final AtomicLong ids = new AtomicLong();
  private final AtomicReference<Exception> failure = new AtomicReference<>();
  private Thread traffic;
  private volatile boolean flowing;

  Ledger(TestPipeline pipeline, long seed) {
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
    // With more, a new partition can lose its first batch (KAFKA-15591).
    properties.put("max.in.flight.requests.per.connection", "1");
    properties.putAll(more);
    return new KafkaProducer<>(properties, new StringSerializer(), new StringSerializer());
  }

  /** An event of just now, which is not yet sent. */
  Sent event(String user, int partition) {
    return event(user, partition, "p" + random.nextInt(40), 0);
  }

  Sent event(String user, int partition, String product, long late) {
    return new Sent(
        "e" + ids.incrementAndGet(),
        user,
        TYPES.get(random.nextInt(TYPES.size())),
        System.currentTimeMillis() - late,
        product,
        random.nextInt(1_000),
        partition,
        -1);
  }

  ProducerRecord<String, String> record(Sent event) {
    return new ProducerRecord<>(topic, event.partition(), event.user(), event.json());
  }

  void send(Sent event) {
    producer.send(
        record(event),
        (place, error) -> {
          if (error == null) {
            sent.add(event.at(place));
          } else {
            failure.set(error);
          }
        });
  }

  /** Events of so many users. A tenth are up to three days late, and some are sent twice. */
  void sendMixed(int events, int users) {
    for (int i = 0; i < events; i++) {
      int user = random.nextInt(users);
      long late = random.nextInt(10) == 0 ? random.nextLong(3 * 86_400_000L) : 0;
      Sent event = event("u" + user, user % PARTITIONS, "p" + random.nextInt(40), late);
      send(event);
      if (random.nextInt(20) == 0) {
        producer.send(record(event));
      }
    }
  }

  /** Sends about 200 events a second until {@link #events} is called. */
  void flow(int users) {
    flowing = true;
    traffic =
        new Thread(
            () -> {
              while (flowing) {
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

  /** Stops the traffic, and returns all that must count. */
  List<Sent> events() throws InterruptedException {
    flowing = false;
    if (traffic != null) {
      traffic.join();
    }
    flush();
    return List.copyOf(sent);
  }

  /** Notes an event that another producer has sent. */
  void note(Sent event) {
    sent.add(event);
  }

  void forget(Predicate<Sent> lost) {
    flush();
    sent.removeIf(lost);
  }

  @Override
  public void close() {
    flowing = false;
    producer.close(Duration.ofSeconds(1));
  }
}
