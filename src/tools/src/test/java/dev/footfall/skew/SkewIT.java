package dev.footfall.skew;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.footfall.client.RequestClient;
import dev.footfall.client.Requests;
import dev.footfall.job.TestPipeline;
import dev.footfall.local.CommandResult;
import dev.footfall.local.JavaProcess;
import dev.footfall.server.FootfallServer;
import dev.footfall.store.Store;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.apache.commons.io.IOUtils;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Logs requests to a real server while a job runs, and checks them with the command. */
class SkewIT {
  private static final Duration PATIENCE = Duration.ofMinutes(2);
  private static final String VIEWS =
      """
      CREATE TABLE stock (product STRING, shelf STRING, units INT, PRIMARY KEY (product) NOT ENFORCED)
      WITH ('connector' = 'footfall', 'topic' = '%s-stock', 'format' = 'json');
      CREATE VIEW user_profile AS SELECT user_id, SUM(price) AS spend, LAST_N(product, 3) AS seen,
        COUNT(*) FILTER (WHERE event_time >= AGO('3s')) AS recent
      FROM behavior GROUP BY user_id;
      CREATE VIEW by_product AS SELECT product, COUNT(*) AS sales, MAX(price) AS dearest,
        SUM(price) FILTER (WHERE event_time >= AGO('4s', '1s')) AS takings
      FROM behavior GROUP BY product;
      CREATE VIEW by_shelf AS SELECT shelf, SUM(units) AS units FROM stock GROUP BY shelf;
      CREATE TABLE ask (user_id STRING, product STRING, note STRING) WITH ('connector' = 'footfall-request');
      CREATE VIEW offer AS SELECT u.spend + 1 AS budget, u.seen, u.recent, p.sales, p.dearest, p.takings,
        s.units * 100 / f.units AS share
      FROM ask AS r
      LEFT JOIN user_profile AS u ON r.user_id = u.user_id
      LEFT JOIN by_product AS p ON r.product = p.product
      LEFT JOIN stock AS s ON r.product = s.product
      LEFT JOIN by_shelf AS f ON s.shelf = f.shelf;
      """;

  private TestPipeline pipeline;
  private FootfallServer server;
  private Requests offers;
  private int asked;

  @BeforeEach
  void start(@TempDir Path folder) throws Exception {
    pipeline =
        new TestPipeline(
            folder,
            Map.of(
                "execution.checkpointing.interval", "1 s",
                "parallelism.default", "2",
                "footfall.request-log.share", "1"));
    pipeline.define("product STRING, price BIGINT", VIEWS.formatted(pipeline.name));
    pipeline.run("run", "--sql=" + pipeline.sql, "--detach");
    pipeline.produce(0, sale("ann", "cup", 70, 0), sale("bob", "cup", 5, 0));
    InetSocketAddress anyPort = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    server = new FootfallServer(pipeline.settings, anyPort, null);
    offers = RequestClient.to(server.url()).build().view("offer").within(Duration.ofSeconds(2));
    awaitHeartbeat();
  }

  @AfterEach
  void stop() throws Exception {
    try (TestPipeline unused = pipeline) {
      server.close();
    }
  }

  @Test
  @Tag("slow")
  void findsNothingUnderTrafficAndThenNamesAnAlteredFeature() throws Exception {
    assertThat(skew(1).err()).contains("Nothing could be checked");
    CompletableFuture<Void> traffic = CompletableFuture.runAsync(this::sendTraffic);
    Random random = new Random(2);
    while (!traffic.isDone() || asked < 20) {
      ask("u" + random.nextInt(8), "hat", "p" + random.nextInt(3), "unknown");
      Thread.sleep(25);
    }
    traffic.join();
    // This one is larger than a Kafka record.
    ask(
        Map.of("user_id", "ann", "note", "x".repeat(1_500)),
        IntStream.range(0, 1_000).mapToObj(i -> "p" + i).toArray(String[]::new));
    awaitHeartbeat();

    JsonNode healthy = TestPipeline.json(skew(0, "--json").out());
    assertThat(healthy.get("checked").asInt()).isGreaterThanOrEqualTo(asked);
    assertThat(healthy.findValues("same")).hasSize(16).allMatch(count -> count.asInt() > 0);
    assertThat(healthy.findValues("stale")).anyMatch(count -> count.asInt() > 0);
    boolean lagged = healthy.findValues("stalest_ms").stream().anyMatch(ms -> ms.asInt() > 0);
    assertThat(skew(lagged ? 1 : 0, "--max-staleness=0ms").err()).contains("No value was wrong");

    String altered = Instant.now().toString();
    pipeline.overwrite("user_profile", "ann", "stat:spend", Bytes.toBytes(71L));
    pipeline.overwrite("by_product", "cup", "stat:sales", Bytes.toBytes(1L));
    ask("ann", "cup");
    awaitHeartbeat();

    CommandResult result = skew(1, "--since=" + altered);
    assertThat(result.err())
        .contains(
            "Wrong: by_product stat:sales, user_profile stat:spend, offer budget, offer sales");
    assertThat(result.out()).containsPattern("ann at \\S+: served 71, expected 70");
  }

  @Test
  @Tag("long")
  void anErasureIsNeitherShownNorTakenForAFault() throws Exception {
    ask("ann", "cup");
    ask("bob", "cup");

    assertThat(pipeline.run("erase", "ann", "--yes").err())
        .containsPattern("The request log footfall\\.\\w+\\.requests keeps .* for up to 73h after");
    awaitHeartbeat();
    ask("bob", "cup");
    awaitHeartbeat();
    CommandResult result = skew(0);
    assertThat(result.out() + result.err())
        .doesNotContain("ann")
        .contains("Not judged: 1 of the requests, since an erasure")
        .contains("1 of the values of by_product stat:sales, since an erasure")
        .contains("2 of the values of by_product stat:dearest, since an erasure");
    assertThat(skew(0, "--max-scan=0").err()).contains("by_product stat:sales, since finding");
  }

  @Test
  @Tag("long")
  void aServerThatIsStoppedSendsWhatItHolds(@TempDir Path folder) throws Exception {
    Path config = folder.resolve("footfall.yaml");
    Path output = folder.resolve("serve.log");
    new ObjectMapper()
        .writeValue(
            config.toFile(), pipeline.settings.with(Map.of("kafka.linger.ms", "80000")).asMap());
    Process serve =
        JavaProcess.footfall("serve", "--port=0", "--config=" + config)
            .redirectError(output.toFile())
            .start();
    try {
      await().atMost(PATIENCE).until(() -> Files.readString(output).contains("until Ctrl-C"));
      String url = StringUtils.substringBetween(Files.readString(output), "Serving at ", " ");
      offers = RequestClient.to(url).build().view("offer");
      ask("ann", "cup");
    } finally {
      serve.destroy();
      serve.waitFor();
    }

    assertThat(TestPipeline.json(pipeline.attempt("skew", "--json").out()).get("logged").asInt())
        .isPositive();
  }

  private CommandResult skew(int status, String... options) {
    CommandResult result = pipeline.attempt(ArrayUtils.insert(0, options, "skew"));
    assertThat(result.status()).as(result.out() + result.err()).isEqualTo(status);
    return result;
  }

  private void ask(String user, String... products) {
    ask(Map.of("user_id", user), products);
  }

  /** Asks again if a loaded machine misses the deadline. */
  private void ask(Map<String, Object> context, String... products) {
    List<Map<String, Object>> rows =
        List.of(products).stream().map(each -> Map.<String, Object>of("product", each)).toList();
    await()
        .pollDelay(Duration.ZERO)
        .atMost(PATIENCE)
        .ignoreExceptions()
        .until(() -> offers.get(context, rows) != null);
    asked++;
  }

  /** Waits until the log has the requests so far, and the job has confirmed their time. */
  private void awaitHeartbeat() {
    long needed = System.currentTimeMillis() + 2 * Read.CLOCK_MARGIN;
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
   * Most sales are of one product, from every partition. Some are late, and some a little early.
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
        kafka.send(new ProducerRecord<>(pipeline.name, random.nextInt(4), null, sale));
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

  private static String sale(String user, String product, int price, int lateness) {
    return "{'user_id':'%s','event_type':'buy','event_time':'%s','product':'%s','price':%d}"
        .formatted(
            user, Instant.ofEpochMilli(System.currentTimeMillis() - lateness), product, price)
        .replace('\'', '"');
  }
}
