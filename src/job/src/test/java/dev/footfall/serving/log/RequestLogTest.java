package dev.footfall.serving.log;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.footfall.FootfallException;
import dev.footfall.config.Settings;
import dev.footfall.feature.RequestView;
import dev.footfall.serving.Answer;
import dev.footfall.serving.log.RequestLog.Outcome;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.apache.kafka.clients.producer.MockProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.junit.jupiter.api.Test;

class RequestLogTest {
  private static final Answer SMALL = Answers.ofText(1, 1);

  private final List<String> notices = new CopyOnWriteArrayList<>();

  @Test
  void isOffByDefault() {
    AtomicBoolean connected = new AtomicBoolean();
    Supplier<Producer<byte[], byte[]>> connect =
        () -> {
          connected.set(true);
          return producer(true);
        };
    try (RequestLog log = new RequestLog(Settings.DEFAULTS, connect, Duration.ZERO, notices::add)) {
      log.offer(SMALL);
    }

    assertThat(connected).isFalse();
  }

  @Test
  void logsItsShareToTheNamespacesTopicAndSendsTheRestOnClosing() {
    MockProducer<byte[], byte[]> kafka = producer(true);
    RequestLog log = open("0.25", () -> kafka);
    for (int i = 0; i < 1_000; i++) {
      log.offer(SMALL);
    }
    log.close();

    await().until(kafka::closed);
    assertThat(kafka.history())
        .hasSizeBetween(150, 350)
        .hasSize((int) log.count(Outcome.LOGGED))
        .allMatch(record -> record.topic().equals("footfall.shop.requests"));
  }

  @Test
  void dropsWhatDoesNotFitTheQueueWhileKafkaHangs() {
    CompletableFuture<Producer<byte[], byte[]>> kafka = new CompletableFuture<>();
    try (RequestLog log = open("1", kafka::join)) {
      Answer tenMegabytes = Answers.ofText(50, 100_000);
      for (int i = 0; i < 5; i++) {
        log.offer(tenMegabytes);
      }
      log.offer(Answers.ofText(1_000, 100_000));

      assertThat(log.count(Outcome.QUEUE_FULL)).isEqualTo(2);
      assertThat(log.count(Outcome.TOO_LARGE)).isEqualTo(1);
      kafka.complete(producer(true));
      await().atMost(Duration.ofMinutes(1)).until(() -> log.count(Outcome.LOGGED) == 3);
    }
  }

  @Test
  void reportsAnOutageOnceAndRecovers() {
    AtomicBoolean up = new AtomicBoolean();
    Supplier<Producer<byte[], byte[]>> connect =
        () -> {
          if (!up.get()) {
            throw new FootfallException("Kafka is down.");
          }
          return producer(true);
        };
    try (RequestLog log = open("1", connect)) {
      log.offer(SMALL);
      log.offer(SMALL);
      await().until(() -> log.count(Outcome.KAFKA_ERROR) == 2);
      up.set(true);
      await()
          .until(
              () -> {
                log.offer(SMALL);
                return log.count(Outcome.LOGGED) > 0;
              });
    }

    assertThat(notices)
        .containsExactly(
            "Requests are answered, but not logged. Kafka is down.", "Requests are logged again.");
  }

  @Test
  void aRequestOfSeveralRecordsCountsOnceUnderItsFirstFailure() {
    MockProducer<byte[], byte[]> kafka = producer(false);
    try (RequestLog log = open("1", () -> kafka)) {
      log.offer(Answers.ofText(3, RecordWriter.PART_BYTES));
      log.offer(SMALL);
      await().until(() -> kafka.history().size() == 4);
      kafka.completeNext();
      kafka.errorNext(new RecordTooLargeException());
      kafka.completeNext();
      kafka.errorNext(new TopicAuthorizationException("Not allowed."));

      assertThat(List.of(Outcome.LOGGED, Outcome.TOO_LARGE, Outcome.KAFKA_ERROR))
          .map(log::count)
          .containsExactly(0L, 1L, 1L);
      assertThat(notices).singleElement().asString().contains("Not allowed.", "permissions");
    }
  }

  @Test
  void aBrokerThatNeverAnswersOnlyCausesDrops() throws IOException {
    try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"));
        RequestLog log =
            RequestLog.open(
                new Settings(
                    Map.of(
                        "footfall.request-log.share", "1",
                        "kafka.bootstrap.servers", "127.0.0.1:" + silent.getLocalPort(),
                        "kafka.request.timeout.ms", "200")),
                notices::add)) {
      log.offer(SMALL);

      await().atMost(Duration.ofMinutes(1)).until(() -> log.count(Outcome.KAFKA_ERROR) == 1);
      assertThat(notices).singleElement().asString().contains("did not answer in time");
    }
  }

  @Test
  void theJoinsOfAnAnswerCountTowardsItsSize() {
    Answer.Join join =
        new Answer.Join(0, new RequestView.Input("shop", true, List.of(), List.of()), List.of());
    Answer joining =
        new Answer(
            "main",
            SMALL.view(),
            Map.of(),
            SMALL.now(),
            SMALL.requests(),
            SMALL.rows(),
            List.of(),
            Collections.nCopies(1_000_000, join));
    try (RequestLog log = open("1", () -> producer(true))) {
      log.offer(joining);

      assertThat(log.count(Outcome.TOO_LARGE)).isEqualTo(1);
    }
  }

  @Test
  void anErasureMentionsALogThatItCannotSeeOnlyIfOneIsLikely() {
    RequestLogTopic topic =
        new RequestLogTopic(new Settings(Map.of("kafka.security.protocol", "none of them")));

    assertThat(topic.afterErasure(false)).isEmpty();
    assertThat(topic.afterErasure(true).orElseThrow()).startsWith("If requests are logged");
  }

  private RequestLog open(String share, Supplier<Producer<byte[], byte[]>> connect) {
    Settings settings =
        new Settings(Map.of("footfall.request-log.share", share, "footfall.namespace", "shop"));
    return new RequestLog(settings, connect, Duration.ZERO, notices::add);
  }

  private static MockProducer<byte[], byte[]> producer(boolean acknowledges) {
    return new MockProducer<>(acknowledges, new ByteArraySerializer(), new ByteArraySerializer());
  }
}
