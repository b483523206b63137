package dev.footfall.skew;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.footfall.client.RequestClient;
import dev.footfall.client.RequestResult;
import dev.footfall.client.Requests;
import dev.footfall.job.TestPipeline;
import dev.footfall.local.CommandResult;
import dev.footfall.server.FootfallServer;
import dev.footfall.store.Store;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.apache.commons.io.IOUtils;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.jspecify.annotations.Nullable;

/** A running job over a shop's sales and stock, and a server that logs each request of `offer`. */
final class LoggedShop implements AutoCloseable {
  static final Duration PATIENCE = Duration.ofMinutes(2);

  private static final String TABLES =
      """
      CREATE TABLE stock (product STRING, shelf STRING, units INT, PRIMARY KEY (product) NOT ENFORCED)
      WITH ('connector' = 'footfall', 'topic' = '%s-stock', 'format' = 'json');
      CREATE TABLE ask (user_id STRING, product STRING, note STRING) WITH ('connector' = 'footfall-request');
      """;

  final TestPipeline pipeline;

  private @Nullable FootfallServer server;
  private Requests offers;
  private int asked;

  LoggedShop(Path folder) {
    pipeline =
        new TestPipeline(
            folder,
            Map.of(
                "execution.checkpointing.interval", "1 s",
                "parallelism.default", "2",
                "footfall.request-log.share", "1"));
  }

  /** Starts the job and the server. Ann and Bob have each bought a cup. */
  void start(String views) throws Exception {
    pipeline.define(
        "event_id STRING, product STRING, price BIGINT", TABLES.formatted(pipeline.name) + views);
    pipeline.run("run", "--sql=" + pipeline.sql, "--detach");
    pipeline.produce(0, sale("ann", "cup", 70, 0), sale("bob", "cup", 5, 0));
    InetSocketAddress anyPort = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    server = new FootfallServer(pipeline.settings, anyPort, null);
    askAt(server.url());
    awaitHeartbeat();
  }

  void askAt(String url) {
    offers = RequestClient.to(url).build().view("offer").within(Duration.ofSeconds(2));
  }

  int asked() {
    return asked;
  }

  /** Sends some seconds of sales and changes of stock, and makes requests meanwhile. */
  void askUnderTraffic() throws InterruptedException {
    CompletableFuture<Void> traffic = CompletableFuture.runAsync(this::sendTraffic);
    Random random = new Random(2);
    for (int i = 0; !traffic.isDone() || i < 20; i++) {
      ask("u" + random.nextInt(8), "hat", "p" + random.nextInt(3), "unknown");
      Thread.sleep(25);
    }
    traffic.join();
  }

  @Override
  public void close() throws Exception {
    try (TestPipeline unused = pipeline) {
      if (server != null) {
        server.close();
      }
    }
  }

  CommandResult skew(int status, String... options) {
    CommandResult result = pipeline.attempt(ArrayUtils.insert(0, options, "skew"));
    assertThat(result.status()).as(result.out() + result.err()).isEqualTo(status);
    return result;
  }

  RequestResult ask(String user, String... products) {
    return ask(Map.of("user_id", user), products);
  }

  /** Asks again if a loaded machine misses the deadline. */
  RequestResult ask(Map<String, Object> context, String... products) {
    List<Map<String, Object>> rows =
        List.of(products).stream().map(each -> Map.<String, Object>of("product", each)).toList();
    asked++;
    return await()
        .pollDelay(Duration.ZERO)
        .atMost(PATIENCE)
        .ignoreExceptions()
        .until(() -> offers.get(context, rows), Objects::nonNull);
  }

  /** Waits until the log has the requests so far, and the job has confirmed their time. */
  void awaitHeartbeat() {
    long needed = System.currentTimeMillis() + Read.CLOCK_MARGIN;
    try (Store store = Store.open(pipeline.settings)) {
      await().atMost(PATIENCE).until(() -> store.catalog().currentAt(pipeline.name) > needed);
    }
    await().atMost(PATIENCE).until(() -> logged() >= asked);
  }

  private double logged() throws Exception {
    return IOUtils.toString(URI.create(server.url() + "/metrics"), UTF_8)
        .lines()
        .filter(line -> line.startsWith("footfall_request_log_logged_total "))
        .mapToDouble(line -> Double.parseDouble(line.substring(line.indexOf(' '))))
        .sum();
  }

  /**
   * Most sales are of one product, from every partition. Some are late, some a little early, and
   * some are sent twice.
   */
  @SuppressWarnings("FutureReturnValueIgnored") // Closing the producer waits for the records.
  private void sendTraffic() {
    Random random = new Random(1);
    StringSerializer text = new StringSerializer();
    try (KafkaProducer<String, String> kafka =
        new KafkaProducer<>(pipeline.settings.kafka(), text, text)) {
      for (int i = 0; i < 1_500; i++) {
        String product = random.nextInt(4) > 0 ? "hat" : "p" + random.nextInt(3);
        int lateness = random.nextInt(10) > 0 ? 0 : random.nextInt(5_000) - 500;
        String sale = sale("u" + random.nextInt(8), product, 1 + random.nextInt(i + 1), lateness);
        for (int copies = i % 50 == 0 ? 2 : 1; copies > 0; copies--) {
          kafka.send(new ProducerRecord<>(pipeline.name, random.nextInt(4), null, sale));
        }
        if (i % 20 == 0) {
          String row =
              "{\"product\":\"%s\",\"shelf\":\"s%d\",\"units\":%d}"
                  .formatted(product, random.nextInt(2), 1 + random.nextInt(50));
          kafka.send(new ProducerRecord<>(pipeline.name + "-stock", product, row));
        }
        LockSupport.parkNanos(4_000_000);
      }
    }
  }

  static String sale(String user, String product, int price, int lateness) {
    return "{'event_id':'%s','user_id':'%s','event_type':'buy','event_time':'%s','product':'%s','price':%d}"
        .formatted(
            UUID.randomUUID(),
            user,
            Instant.ofEpochMilli(System.currentTimeMillis() - lateness),
            product,
            price)
        .replace('\'', '"');
  }
}
