package dev.footfall.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.footfall.FootfallException;
import dev.footfall.config.Settings;
import dev.footfall.store.ProfileReader;
import dev.footfall.window.Profile;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/**
 * Sends the first event of a new user at fixed intervals, whatever became of the earlier ones, and
 * times each from Kafka's acknowledgement until its row can be read.
 */
final class Prober implements AutoCloseable {
  private static final long APART_NANOS = 40_000_000;
  private static final long POLL_MILLIS = 5;

  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private final Producer<byte[], byte[]> producer;
  private final String topic;
  private final ProfileReader profiles;
  private final Map<String, Long> acknowledged = new ConcurrentHashMap<>();
  private int sent;
  private final Map<String, Long> askedAt = new HashMap<>();

  Prober(Settings settings, String topic, ProfileReader profiles) {
    ByteArraySerializer bytes = new ByteArraySerializer();
    this.producer = new KafkaProducer<>(settings.kafka(), bytes, bytes);
    this.topic = topic;
    this.profiles = profiles;
  }

  /** The delays, in milliseconds, of the probes of a stretch of time. */
  Samples measure(Duration length, Clock clock) throws InterruptedException {
    List<Double> delays = new ArrayList<>();
    long probes = Math.max(1, length.toNanos() / APART_NANOS);
    long start = System.nanoTime();
    int due = 0;
    while (delays.size() < probes) {
      long elapsed = System.nanoTime() - start;
      if (elapsed > length.plus(PATIENCE).toNanos()) {
        throw new FootfallException("The live job has not written a probe's row in " + PATIENCE);
      }
      for (; due < probes && due * APART_NANOS <= elapsed; due++) {
        send("probe" + sent++, clock.millis());
      }
      collect(delays);
      Thread.sleep(POLL_MILLIS);
    }
    return new Samples(delays);
  }

  private void send(String user, long time) {
    var unused =
        producer.send(
            new ProducerRecord<>(
                topic, user.getBytes(UTF_8), Workload.view(user, time, "1").value()),
            (metadata, failure) -> acknowledged.put(user, System.nanoTime()));
  }

  private void collect(List<Double> delays) {
    // A late row is asked for less often, or the asking would itself hold the job back.

    long before = System.nanoTime();
    List<Map.Entry<String, Long>> waiting =
        acknowledged.entrySet().stream()
            .filter(
                probe ->
                    before - askedAt.getOrDefault(probe.getKey(), probe.getValue())
                        >= (before - probe.getValue()) / 10)
            .toList();
    if (waiting.isEmpty()) {
      return;
    }
    List<Optional<Profile>> rows =
        profiles.get(waiting.stream().map(probe -> List.of(probe.getKey())).toList());
    long now = System.nanoTime();
    for (int i = 0; i < rows.size(); i++) {
      askedAt.put(waiting.get(i).getKey(), before);
      if (rows.get(i).isPresent()) {
        delays.add((now - waiting.get(i).getValue()) / 1e6);
        acknowledged.remove(waiting.get(i).getKey());
      }
    }
  }

  @Override
  public void close() {
    producer.close();
  }
}
