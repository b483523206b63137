package dev.footfall.job;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * Publishes random events, from a fixed seed, whose times lie in the weeks up to yesterday. It
 * sends a history first, and then live traffic from a background thread. Some of the live events
 * are late.
 */
final class ShopEventSender implements AutoCloseable {
  static final ZoneId ZONE = ZoneId.of("Asia/Shanghai");
  static final LocalDate YESTERDAY = LocalDate.now(ZONE).minusDays(1);

  /** The time at which the history ends and the live traffic's event times begin. */
  static final long NOON = YESTERDAY.atTime(12, 0).atZone(ZONE).toInstant().toEpochMilli();

  private static final long DAY = 86_400_000;

  private final Random random = new Random(5);
  private final List<String> sent = Collections.synchronizedList(new ArrayList<>());
  private final KafkaProducer<String, String> producer;
  private final String topic;
  private CompletableFuture<Void> traffic = CompletableFuture.completedFuture(null);
  private volatile boolean paused;

  ShopEventSender(TestPipeline pipeline) {
    topic = pipeline.name;
    producer =
        new KafkaProducer<>(
            pipeline.settings.kafka(), new StringSerializer(), new StringSerializer());
  }

  /** Sends past events of 600 users, most of whom do not appear in the live traffic. */
  void sendHistory(int events) {
    for (int i = 0; i < events; i++) {
      send(random.nextInt(600), NOON - random.nextLong(45 * DAY));
    }
    producer.flush();
  }

  void open() {
    paused = false;
    traffic =
        CompletableFuture.runAsync(
            () -> {
              while (!paused) {
                send(
                    random.nextInt(100),
                    NOON + sent.size() - (random.nextInt(10) == 0 ? random.nextLong(40 * DAY) : 0));
                LockSupport.parkNanos(10_000_000);
              }
            },
            task -> new Thread(task).start());
  }

  /** Stops the traffic, and writes all events so far to the file. */
  Path pause(Path file) throws IOException {
    paused = true;
    traffic.join();
    producer.flush();
    return Files.write(file, sent);
  }

  @Override
  public void close() {
    paused = true;
    producer.close();
  }

  private void send(int user, long time) {
    String event =
        "{\"user_id\":\"u%d\",\"event_type\":\"%s\",\"event_time\":%d,\"product_id\":\"p%d\",\"price\":%d,\"city\":\"c%d\"}"
            .formatted(
                user,
                List.of("pv", "pv", "cart", "buy").get(random.nextInt(4)),
                time,
                random.nextInt(30),
                random.nextInt(100),
                random.nextInt(9));
    sent.add(event);
    producer.send(new ProducerRecord<>(topic, "u" + user, event));
  }
}
