package dev.footfall.server;

import static dev.footfall.server.Browser.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.footfall.job.TestPipeline;
import dev.footfall.local.CommandResult;
import dev.footfall.local.Installation;
import dev.footfall.stats.ViewStats;
import dev.footfall.store.Store;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.stream.Streams;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Follows one pipeline from a healthy day to a producer that sends its prices in cents. */
@Tag("slow")
class StatsIT {
  private static final int USERS = 1_500;
  private static final Pattern METRIC = Pattern.compile("footfall_(feature|stats)_\\w+");
  private static final String VIEW =
      """
      CREATE VIEW user_profile AS
      SELECT user_id, COUNT(*) AS orders, SUM(price) AS spend, AVG(price) AS avg_price,
        MAX(shop) AS shop, MAX(email) AS email, MAX(event_time) AS last_order
      FROM behavior WHERE event_time >= AGO('30d', '1d') GROUP BY user_id;
      """;

  @TempDir Path folder;
  private final SplittableRandom random = new SplittableRandom(1);
  private TestPipeline pipeline;
  private int sent;

  @AfterEach
  void stop() throws Exception {
    pipeline.close();
  }

  @Test
  void pricesInCentsAreFlaggedAndHealthyTrafficIsNot() throws Exception {
    pipeline =
        new TestPipeline(
            folder,
            Map.of(
                "execution.checkpointing.interval", "1 s",
                "footfall.table.regions", "2",
                "footfall.client.timeout", "20s",
                "footfall.stats.interval", "1s"));
    pipeline.define("price DOUBLE, shop STRING, email STRING", VIEW);
    pipeline.run("run", "--sql=" + pipeline.sql, "--detach");
    buy(4_000, 1);
    CommandResult first = pipeline.attempt("stats", "--against=yesterday");
    assertThat(first.status()).isOne();
    assertThat(first.err()).contains("No summary of user_profile is kept");
    aServerThatCannotWriteStillReports();
    saveAsYesterdays();
    Path training =
        Files.writeString(
            folder.resolve("train.jsonl"), pipeline.run("export", "user_profile").out());

    buy(130, 1);
    assertThat(pipeline.run("stats", "--against=yesterday").out())
        .contains("stable", "stat:last_order (age)")
        .doesNotContain("DRIFTED", "@");

    buy(45, 100);
    pipeline.overwrite("user_profile", "u1", "stat:orders", new byte[3]);
    for (String baseline : List.of("yesterday", training.toString())) {
      CommandResult result = pipeline.attempt("stats", "--against=" + baseline, "--json");
      assertThat(result.status()).as(result.err()).isOne();
      assertThat(drifted(TestPipeline.json(result.out())))
          .containsExactly("stat:spend", "stat:avg_price");
    }
    assertThat(pipeline.attempt("stats").out())
        .contains("stat:spend has drifted", "stat:orders is damaged in 1 of");
    pipeline.run("stats", "--against=" + training, "--save-baseline", "--features=orders");
    try (FootfallServer server = serve(Map.of())) {
      theServerAgrees(server);
      assertThat(pipeline.attempt("stats", "--drop-baseline").out()).doesNotContain("train.jsonl");
      assumeTrue(Browser.isInstalled());
      thePageDrawsIt(server);
    }
  }

  /** HBase's client refuses cells of the summary's size, as its server refuses a reader's. */
  private void aServerThatCannotWriteStillReports() throws Exception {
    try (FootfallServer server = serve(Map.of("hbase.client.keyvalue.maxsize", "100"))) {
      eventually(
          () -> assertThat(get(server, "/v1/stats")).contains("no_baseline", "could not save"));
    }
  }

  private void saveAsYesterdays() {
    try (Store store = Store.open(pipeline.settings)) {
      Instant yesterday = Instant.now().minus(Duration.ofDays(1));
      ViewStats stats = new ViewStats(store, store.catalog().defaultView(), yesterday);
      stats.save(stats.sample(null).summary());
      Instant jobIsBehind = Instant.now().plus(Duration.ofHours(2));
      assertThat(
              new ViewStats(store, store.catalog().defaultView(), jobIsBehind)
                  .sample(null)
                  .summary())
          .isNull();

      store.meta().create("trial", "cell", "first", Duration.ofDays(1));
      store.meta().create("trial", "cell", "second", Duration.ofDays(1));
      store.meta().create("trial", "brief", "gone", Duration.ofMillis(200));
      eventually(
          () -> assertThat(store.meta().values("trial", String.class)).containsExactly("first"));
    }
  }

  private void theServerAgrees(FootfallServer server) throws Exception {
    eventually(() -> assertThat(get(server, "/v1/stats")).contains("train.jsonl"));
    assertThat(drifted(TestPipeline.json(get(server, "/v1/stats")).at("/views/0")))
        .containsExactly("stat:spend", "stat:avg_price");
    String metrics = get(server, "/metrics");
    assertThat(metrics)
        .contains("footfall_feature_drifted{feature=\"stat:spend\",view=\"user_profile\"} 1.0")
        .contains("footfall_feature_drifted{feature=\"stat:orders\",view=\"user_profile\"} 0.0")
        .doesNotContain("@", "<b>");
    Path root = Installation.find().root();
    assertThat(names(Files.readString(root.resolve("docs/guides/statistics.md"))))
        .containsExactlyInAnyOrderElementsOf(names(metrics))
        .containsAll(names(Files.readString(root.resolve("deploy/prometheus/stats-alerts.yaml"))));
  }

  private void thePageDrawsIt(FootfallServer server) throws Exception {
    try (Browser browser = new Browser(folder.resolve("browser"))) {
      browser.open(server.url());
      browser.awaitText("#stats-card", "rows of user_profile", "Baseline:", " UTC");
      assertThat(browser.texts("#stats .drifted code"))
          .containsExactly("stat:spend", "stat:avg_price");
      assertThat(browser.text("[data-stats='stat:shop']")).contains("stable", "<b>2</b>");
      assertThat(browser.texts("[data-stats='stat:shop'] rect.series-other")).hasSize(3);
      browser.setWidth(375);
      assertThat(browser.evaluate("document.documentElement.scrollWidth").asInt())
          .isLessThanOrEqualTo(375);
    }
  }

  /** Sends orders, and waits until the job has written them. */
  private void buy(int orders, int unit) {
    pipeline.produce(0, Stream.generate(() -> order(unit)).limit(orders).toArray(String[]::new));
    sent += orders;
    try (Store store = Store.open(pipeline.settings)) {
      eventually(
          () ->
              assertThat(store.catalog().heartbeats(pipeline.name))
                  .anyMatch(beat -> beat.partition() == 0 && beat.offset() == sent));
    }
  }

  private String order(int unit) {
    int user = random.nextInt(USERS);
    return "{'user_id':'u%d','event_type':'buy','event_time':%d,'price':%s,'shop':'<b>%d</b>','email':'u%1$d@example.org'}"
        .formatted(
            user,
            Instant.now()
                .minus(Duration.ofDays(2))
                .minusSeconds(random.nextInt(86_400))
                .toEpochMilli(),
            unit * (2 + 300 * Math.pow(random.nextDouble(), 3)),
            user % 3);
  }

  private FootfallServer serve(Map<String, String> settings) throws Exception {
    return new FootfallServer(
        pipeline.settings.with(settings), new InetSocketAddress("127.0.0.1", 0), null);
  }

  private static List<String> drifted(JsonNode view) {
    return Streams.of(view.get("features"))
        .filter(feature -> feature.at("/drift/status").asText().equals("drifted"))
        .map(feature -> feature.get("feature").asText())
        .toList();
  }

  private static List<String> names(String text) {
    return METRIC.matcher(text).results().map(MatchResult::group).distinct().toList();
  }

  private static String get(FootfallServer server, String path) throws Exception {
    HttpRequest request = HttpRequest.newBuilder(URI.create(server.url() + path)).build();
    return HttpClient.newHttpClient().send(request, HttpResponse.BodyHandlers.ofString()).body();
  }
}
