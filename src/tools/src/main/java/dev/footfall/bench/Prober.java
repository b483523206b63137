package dev.footfall.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.footfall.FootfallException;
import dev.footfall.config.Settings;
import dev.footfall.schema.Profile;
import dev.footfall.store.profile.ProfileLookup;
import java.time.Duration;
import java.time.Instant;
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
 * Measures freshness with probe events. It sends a page view of an otherwise idle user at fixed
 * intervals, without waiting for earlier probes. It times each probe from Kafka's acknowledgement
 * until the user's row shows it. A fixed set of users is used in rotation, so after the first round
 * each probe updates an existing row.
 */
final class Prober implements AutoCloseable {
  private static final long INTERVAL_NANOS = 40_000_000;
  private static final long POLL_MILLIS = 5;

  private static final Duration TIMEOUT = Duration.ofMinutes(2);

  private static final int USERS = 300;

  private record Probe(String user, long time) {}

  private final Producer<byte[], byte[]> producer;
  private final String topic;
  private final ProfileLookup profiles;
  private final Map<Probe, Long> acknowledged = new ConcurrentHashMap<>();
  private int sent;
  private final Map<Probe, Long> polledAt = new HashMap<>();

  Prober(Settings settings, String topic, ProfileLookup profiles) {
    ByteArraySerializer bytes = new ByteArraySerializer();
    this.producer = new KafkaProducer<>(settings.kafka(), bytes, bytes);
    this.topic = topic;
    this.profiles = profiles;
  }

  /** Sends probes for the given time, and returns their delays in milliseconds. */
  Samples measure(Duration length) throws InterruptedException {
    List<Double> delays = new ArrayList<>();
    long probes = Math.max(1, length.toNanos() / INTERVAL_NANOS);
    long start = System.nanoTime();
    int due = 0;
    while (delays.size() < probes) {
      long elapsed = System.nanoTime() - start;
      if (elapsed > length.plus(TIMEOUT).toNanos()) {
        throw new FootfallException("The live job has not written a probe's row in " + TIMEOUT);
      }
      for (; due < probes && due * INTERVAL_NANOS <= elapsed; due++) {
        send(new Probe("probe" + sent++ % USERS, System.currentTimeMillis()));
      }
      collect(delays);
      Thread.sleep(POLL_MILLIS);
    }
    return new Samples(delays);
  }

  private void send(Probe probe) {
    String user = probe.user();
    var unused =
        producer.send(
            new ProducerRecord<>(
                topic, user.getBytes(UTF_8), Workload.view(user, probe.time(), "1").value()),
            (metadata, failure) -> acknowledged.put(probe, System.nanoTime()));
  }

  private void collect(List<Double> delays) {
    // The longer a probe has waited, the less often its row is read. Otherwise the polling itself
    // would slow the job down.

    long before = System.nanoTime();
    List<Map.Entry<Probe, Long>> waiting =
        acknowledged.entrySet().stream()
            .filter(
                probe ->
                    before - polledAt.getOrDefault(probe.getKey(), probe.getValue())
                        >= (before - probe.getValue()) / 10)
            .toList();
    if (waiting.isEmpty()) {
      return;
    }
    List<Optional<Profile>> rows =
        profiles.get(waiting.stream().map(probe -> List.of(probe.getKey().user())).toList());
    long now = System.nanoTime();
    for (int i = 0; i < rows.size(); i++) {
      polledAt.put(waiting.get(i).getKey(), before);
      if (shows(rows.get(i), waiting.get(i).getKey())) {
        delays.add((now - waiting.get(i).getValue()) / 1e6);
        acknowledged.remove(waiting.get(i).getKey());
      }
    }
  }

  private static boolean shows(Optional<Profile> row, Probe probe) {
    return row.isPresent()
        && row.get().values()[row.get().values().length - 1] instanceof Instant lastSeen
        && lastSeen.toEpochMilli() >= probe.time();
  }

  @Override
  public void close() {
    producer.close();
  }
}
