package dev.footfall.skew;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.footfall.job.TestPipeline;
import dev.footfall.local.CommandResult;
import dev.footfall.local.JavaProcess;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Logs requests to a real server while a job runs, and checks them with the command. */
class SkewIT {
  private static final String VIEWS =
      """
      CREATE VIEW user_profile AS SELECT user_id, SUM(price) AS spend, LAST_N(product, 3) AS seen,
        COUNT(*) FILTER (WHERE event_time >= AGO('3s')) AS recent
      FROM behavior GROUP BY user_id;
      CREATE VIEW by_product AS SELECT product, COUNT(*) AS sales, MAX(price) AS dearest,
        SUM(price) FILTER (WHERE event_time >= AGO('4s', '1s')) AS takings
      FROM behavior GROUP BY product;
      CREATE VIEW by_shelf AS SELECT shelf, SUM(units) AS units FROM stock GROUP BY shelf;
      CREATE VIEW offer AS SELECT u.spend + 1 AS budget, u.seen, u.recent, p.sales, p.dearest, p.takings,
        s.units * 100 / f.units AS share
      FROM ask AS r
      LEFT JOIN user_profile AS u ON r.user_id = u.user_id
      LEFT JOIN by_product AS p ON r.product = p.product
      LEFT JOIN stock AS s ON r.product = s.product
      LEFT JOIN by_shelf AS f ON s.shelf = f.shelf;
      """;

  private LoggedShop shop;
  private TestPipeline pipeline;

  @BeforeEach
  void start(@TempDir Path folder) throws Exception {
    shop = new LoggedShop(folder);
    pipeline = shop.pipeline;
    shop.start(VIEWS);
  }

  @AfterEach
  void stop() throws Exception {
    shop.close();
  }

  @Test
  @Tag("slow")
  void findsNothingUnderTrafficAndThenNamesAnAlteredFeature() throws Exception {
    shop.askUnderTraffic();
    // However the traffic fell, this late sale makes one value stale.
    shop.ask("cat", "pen");
    pipeline.produce(0, LoggedShop.sale("cat", "pen", 1, 600_000));
    shop.awaitHeartbeat();
    // This one is larger than a Kafka record, and finds every view up to date.
    shop.ask(
        Map.of("user_id", "ann", "note", "x".repeat(1_500)),
        IntStream.range(0, 1_000).mapToObj(i -> "p" + i).toArray(String[]::new));
    shop.awaitHeartbeat();

    JsonNode healthy = TestPipeline.json(shop.skew(0, "--json").out());
    assertThat(healthy.get("checked").asInt()).isGreaterThanOrEqualTo(shop.asked());
    assertThat(healthy.findValues("same")).hasSize(16).allMatch(count -> count.asInt() > 0);
    assertThat(healthy.findValues("stale")).anyMatch(count -> count.asInt() > 0);

    String altered = Instant.now().toString();
    pipeline.overwrite("user_profile", "ann", "stat:spend", Bytes.toBytes(71L));
    pipeline.overwrite("by_product", "cup", "stat:sales", Bytes.toBytes(1L));
    shop.ask("ann", "cup");
    shop.awaitHeartbeat();

    CommandResult result = shop.skew(1, "--since=" + altered);
    assertThat(result.err())
        .contains(
            "Wrong: by_product stat:sales, user_profile stat:spend, offer budget, offer sales");
    assertThat(result.out()).containsPattern("ann at \\S+: served 71, expected 70");
  }

  @Test
  @Tag("long")
  void anErasureIsNeitherShownNorTakenForAFault() throws Exception {
    shop.ask("ann", "cup");
    shop.ask("bob", "cup");

    assertThat(pipeline.run("erase", "ann", "--yes").err())
        .containsPattern("The request log footfall\\.\\w+\\.requests keeps .* for up to 73h after");
    shop.awaitHeartbeat();
    shop.ask("bob", "cup");
    shop.awaitHeartbeat();
    CommandResult result = shop.skew(0);
    assertThat(result.out() + result.err())
        .doesNotContain("ann")
        .contains("Not judged: 1 of the requests, since an erasure")
        .contains("1 of the values of by_product stat:sales, since an erasure")
        .contains("2 of the values of by_product stat:dearest, since an erasure");
    assertThat(shop.skew(1, "--max-scan=0", "--max-not-judged=0.3").err())
        .contains("by_product stat:sales, since finding", "more than --max-not-judged allows");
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
      await()
          .atMost(LoggedShop.PATIENCE)
          .until(() -> Files.readString(output).contains("until Ctrl-C"));
      String url = StringUtils.substringBetween(Files.readString(output), "Serving at ", " ");
      shop.askAt(url);
      shop.ask("ann", "cup");
    } finally {
      serve.destroy();
      serve.waitFor();
    }

    assertThat(TestPipeline.json(pipeline.attempt("skew", "--json").out()).get("logged").asInt())
        .isPositive();
  }
}
