package dev.footfall.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.footfall.UnavailableException;
import dev.footfall.client.ActiveUser;
import dev.footfall.client.Events;
import dev.footfall.client.FootfallClient;
import dev.footfall.client.ProfileRow;
import dev.footfall.client.Profiles;
import dev.footfall.client.ResultPage;
import dev.footfall.client.Status;
import dev.footfall.client.Users;
import dev.footfall.faults.ServerFaults;
import dev.footfall.job.TestPipeline;
import dev.footfall.local.Service;
import dev.footfall.store.Store;
import dev.footfall.store.meta.Heartbeat;
import dev.footfall.store.meta.KeyGroupAssignment;
import dev.footfall.store.meta.Revisions;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests the Java client, the HTTP API and the web page against one small set of events. */
class ServingIT {
  private static final String MARKUP = "<img src=x onerror=document.title='run'>/é+%";
  private static final String PRODUCT = "<script>document.title='run'</script>";
  private static final String TOKEN = "a-token-of-some-length";
  private static final InetSocketAddress ANY_PORT = new InetSocketAddress("127.0.0.1", 0);
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private static final LocalDate NINTH = LocalDate.of(2024, 3, 9);

  private static TestPipeline pipeline;
  private static FootfallClient client;
  private static FootfallServer server;

  @BeforeAll
  static void load(@TempDir Path folder) throws Exception {
    pipeline = new TestPipeline(folder, Map.of("footfall.client.timeout", "20s"));
    pipeline.define(
        "product STRING, price DOUBLE",
        """
        CREATE VIEW user_profile AS SELECT user_id, COUNT(*) AS n, SUM(price) AS spend, LAST_N(product, 2) AS seen FROM behavior GROUP BY user_id;
        CREATE VIEW kinds AS SELECT user_id, event_type, COUNT(*) AS n FROM behavior GROUP BY user_id, event_type;
        CREATE VIEW products AS SELECT product, COUNT(*) AS sold FROM behavior
        WHERE event_type = 'buy' AND event_time >= AGO('2d', '1d') GROUP BY product;
        """);
    List<String> events = new ArrayList<>();
    IntStream.range(0, 7)
        .forEach(
            i -> events.add(event("ann", i % 3 == 0 ? "buy" : "pv", "09 23:30", "p" + i, 0.1)));
    IntStream.range(0, 60)
        .forEach(
            i ->
                events.add(
                    event(
                        "u" + i % 40, "buy", (i < 30 ? "09" : "10") + " 12:00", "tea", i - 30.0)));
    events.add(event("ann", "pv", "10 00:30", "late", null));
    events.add(event(MARKUP, "pv", "10 01:00", PRODUCT, null));
    pipeline.run(
        "run",
        "--sql=" + pipeline.sql,
        "--input=" + Files.write(folder.resolve("events.jsonl"), events));
    client = FootfallClient.connect(pipeline.settings.asMap());
    server = new FootfallServer(pipeline.settings, ANY_PORT, null);
  }

  @AfterAll
  static void close() {
    server.close();
    client.close();
  }

  @Test
  void statusesTellPresentNullUnknownFillingAndStaleApart() {
    Profiles profiles = client.profiles().select("n", "stat:spend");
    assertThat(profiles.get("ann").status("n")).isEqualTo(Status.STALE);

    try (Store store = Store.open(pipeline.settings)) {
      store
          .catalog()
          .recordHeartbeat(
              pipeline.name,
              new Heartbeat(0, pipeline.name, 0, 0, 0, 0, System.currentTimeMillis()));
      await().until(() -> profiles.get("ann").status("n") == Status.PRESENT);
      assertThat(profiles.getAllAsync(List.of("nobody", MARKUP, "ann", MARKUP)).join())
          .map(row -> row.features().size() + " " + row.get("n") + " " + row.status("spend"))
          .containsExactly("2 0 UNKNOWN", "2 1 NULL", "2 8 PRESENT", "2 1 NULL");

      store
          .revisions(pipeline.name, "kinds")
          .recordRevision(0, KeyGroupAssignment.KEY_GROUPS - 1, Revisions.UNFILLED);
      await()
          .until(() -> client.profiles("kinds").get("nobody", "pv").status("n") == Status.FILLING);
      assertThat(client.profiles("kinds").get("nobody", "pv").get("n")).isNull();
      store
          .revisions(pipeline.name, "kinds")
          .recordRevision(0, KeyGroupAssignment.KEY_GROUPS - 1, 0);
    }
    assertThat(client.profiles().get("ann").get("seen", List.class))
        .isEqualTo(List.of("late", "p6"));
    assertThatThrownBy(() -> profiles.get("ann").getLong("spend", 0))
        .hasMessageContaining("is DOUBLE");
  }

  @Test
  void cursorsPassThroughEqualTimesAndListEachUserOnce() {
    Events events = client.events("ann").before(Instant.parse("2024-03-09T16:00:00Z"));
    assertThat(allPages(cursor -> cursor.map(events::after).orElse(events).page(2)))
        .map(event -> event.fields().get("product"))
        .containsExactly("p6", "p5", "p4", "p3", "p2", "p1", "p0");
    assertThat(client.events("ann").ofType("buy").pageAsync(10).join().items()).hasSize(3);

    Users buyers = client.users("buy", NINTH, NINTH.plusDays(1));
    List<ActiveUser> all = allPages(cursor -> cursor.map(buyers::after).orElse(buyers).page(3));
    assertThat(all).map(ActiveUser::id).doesNotHaveDuplicates().hasSize(41);
    assertThat(all).filteredOn(user -> user.dates().size() == 2).hasSize(20);
    assertThat(client.users("pv", NINTH, NINTH).withEvents().page(10).items())
        .singleElement()
        .satisfies(ann -> assertThat(ann.events().items()).hasSize(4));
  }

  @Test
  void aBatchThatIsSplitIntoSeveralCallsKeepsItsOrder() {
    List<String> keys = IntStream.range(0, 999).mapToObj(i -> "u" + i * 7 % 50).toList();

    // Of the sixty purchases, u0 to u19 made two each, and u20 to u39 one.
    assertThat(client.profiles().getAll(keys))
        .map(row -> row.getLong("n", -1))
        .isEqualTo(IntStream.range(0, 999).mapToObj(i -> 2L - i * 7 % 50 / 20).toList());
  }

  @Test
  void theRowsUnderAKeyComeInPages() {
    Profiles kinds = client.profiles("kinds");
    assertThat(allPages(cursor -> kinds.page(List.of("ann"), cursor.orElse(null), 1)))
        .map(ProfileRow::key)
        .containsExactly(List.of("ann", "buy"), List.of("ann", "pv"));
    assertThat(kinds.page(List.of("ann"), null, 2).next()).isEmpty();
  }

  @Test
  void aViewWithoutTheUserIsExplainedByItsSlicesOrByAScan() {
    assertThat(pipeline.run("explain", "tea", "sold", "--view=products", "--limit=2").out())
        .contains(
            "stat:sold of product tea",
            "WHERE event_type = 'buy' AND event_time >= AGO('2d', '1d')",
            "GROUP BY product",
            ": 3 slices of 1d",
            "2024-03-08T00:00:00+08:00 to 2024-03-09T00:00:00+08:00  leaves at 2024-03-11T00:00:00+08:00",
            "and 1 newer",
            "Stored      60",
            "--scan")
        .doesNotContain("Recomputed");
    assertThat(pipeline.run("explain", "tea", "sold", "--view=products", "--scan").out())
        .contains(": 60 events", "and 40 older", "Recomputed  60")
        .doesNotContain("2024-03-09T12:00");
  }

  @Test
  void anExportsFilterGetsNegativesAndMissingValuesRight() {
    try (Stream<ProfileRow> rows =
        client.profiles().select("n").export("spend < -17.5 AND stat:n >= 2")) {
      assertThat(rows.map(row -> row.key().get(0))).containsExactlyInAnyOrder("u0", "u1");
    }
    assertThat(pipeline.run("export", "user_profile", "--where=spend != 1e9").lines()).hasSize(41);
  }

  @Test
  void httpGivesWhatTheCommandsPrint() throws Exception {
    assertThat(get("/v1/profiles/" + URLEncoder.encode(MARKUP, UTF_8).replace("+", "%20")).body())
        .isEqualTo(pipeline.run("get", MARKUP, "--json").out());
    assertThat(get("/v1/profiles/ann?view=kinds").body().lines()).hasSize(2);
    assertThat(get("/v1/profiles/nobody?features=n").body())
        .isEqualTo("{\"user_id\":\"nobody\",\"stat:n\":0,\"meta:as_of\":null}\n");
    assertThat(
            TestPipeline.json(post("{\"keys\":[\"u39\",7,\"ann\"]}").body())
                .findValuesAsText("stat:n"))
        .containsExactly("1", "0", "8");
    assertThat(get("/v1/events/ann?from=2024-03-10T00:00:00+08:00").body())
        .contains(pipeline.run("events", "ann", "--limit=1", "--json").out().strip());
    assertThat(TestPipeline.json(get("/v1/activity").body()).at("/types/0").toString())
        .startsWith("{\"type\":\"buy\",\"exact\":true")
        .endsWith(",0,31,30]}");
    assertThat(get("/metrics").body())
        .contains("_count{route=\"/v1/profiles/{user}\",status=\"200\"}");
  }

  @Test
  void everyDocumentedRouteAndParameterExists() throws Exception {
    JsonNode api = TestPipeline.json(get("/openapi.json").body());
    for (Map.Entry<String, JsonNode> path : api.get("paths").properties()) {
      JsonNode operation = path.getValue().elements().next();
      String url = path.getKey().replaceAll("\\{\\w+}", "ann") + "?unknown";
      String accepted =
          (path.getValue().has("get")
                  ? get(url)
                  : send(request(url).POST(HttpRequest.BodyPublishers.noBody())))
              .body();
      Set<String> documented = new TreeSet<>();
      operation
          .path("parameters")
          .forEach(
              it ->
                  documented.add(
                      (it.has("$ref") ? api.at(it.get("$ref").asText().substring(1)) : it)
                          .get("name")
                          .asText()));
      documented.removeIf(name -> name.equals("view") && path.getKey().endsWith(Route.VIEW));
      // Feast's errors are JSON within a JSON string.
      assertThat(accepted.replace("\\", ""))
          .contains("There are: " + String.join(", ", documented) + "\"");
    }
  }

  @Test
  void anAnswerStartsWithItsTypesOnRequestEvenIfItIsEmpty() throws Exception {
    assertThat(get("/v1/rows/nobody?view=kinds&types=true").body())
        .isEqualToIgnoringWhitespace(
            """
            {"key": ["user_id", "event_type"],
             "types": {"user_id": "STRING", "event_type": "STRING", "stat:n": "BIGINT"},
             "profiles": [], "next": null}
            """);
    assertThat(get("/v1/events/nobody?types=true").body()).contains("\"price\":\"DOUBLE\"");
    assertThat(get("/v1/events/ann?types=true").body()).contains("\"meta:types\":{");
    assertThat(get("/v1/events/ann").body()).doesNotContain("types");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      /v1/profiles/ann?features=m                       | 400 | stat:n, stat:spend
      /v1/profiles/ann?view=x                           | 400 | No view 'x'
      /v1/rows/ann?view=kinds&cursor=AAAA               | 400 | The cursor is not
      /v1/explain/ann?feature=n&limit=1001              | 400 | from 1 to 1000
      /v1/events/ann?limit=1001                         | 400 | from 1 to 1000
      /v1/events/ann?cursor=AAAA                        | 400 | The cursor is not
      /v1/users?type=buy&from=2024-01-01&to=2024-12-01  | 400 | 92 days
      /v1/export?where=seen%3E1                         | 400 | compares numbers
      /v1/profiles                                      | 405 | Use POST
      /v2                                               | 404 | no such route
      """)
  void anInvalidRequestGetsItsCause(String path, int status, String cause) throws Exception {
    assertThat(get(path))
        .matches(answer -> answer.statusCode() == status)
        .extracting(HttpResponse::body)
        .asString()
        .contains(cause);
  }

  @Test
  void limitsAndTokensAreEnforced() throws Exception {
    assertThat(post("{\"keys\":[" + "1,".repeat(1_000) + "1]}").statusCode()).isEqualTo(413);
    assertThat(get("/v1/profiles/" + "x".repeat(1_025)).statusCode()).isEqualTo(400);
    assertThat(pipeline.attempt("serve", "--host=0.0.0.0").err()).contains("FOOTFALL_TOKEN");
    try (FootfallServer guarded = new FootfallServer(pipeline.settings, ANY_PORT, TOKEN)) {
      HttpRequest.Builder request =
          HttpRequest.newBuilder(URI.create(guarded.url() + "/v1/profiles/ann"));
      assertThat(send(request.setHeader("Authorization", "Bearer " + TOKEN + "x")).statusCode())
          .isEqualTo(401);
      assertThat(send(request.setHeader("Authorization", "Bearer " + TOKEN)).statusCode())
          .isEqualTo(200);
    }
  }

  @Test
  void aDamagedCellIsAServerError() throws Exception {
    pipeline.overwrite("user_profile", "ann", "stat:n", Bytes.toBytes("8"));
    try {
      HttpResponse<String> response = get("/v1/profiles/ann");
      assertThat(response.statusCode()).isEqualTo(500);
      assertThat(response.body()).contains("is not a BIGINT", "verify --all --repair");
    } finally {
      pipeline.overwrite("user_profile", "ann", "stat:n", Bytes.toBytes(8L));
    }
  }

  @Test
  void aFrozenHbaseGivesUnavailableAtTheDeadline() throws Exception {
    Profiles shortTimeout = client.profiles().within(Duration.ofMillis(50));
    ServerFaults.freeze(Service.HBASE);
    try {
      assertThat(get("/v1/profiles/ann?timeout_ms=50").statusCode()).isEqualTo(503);
      assertThatThrownBy(() -> shortTimeout.get("ann")).isInstanceOf(UnavailableException.class);
      assertThatThrownBy(shortTimeout.getAsync("ann")::join)
          .hasCauseInstanceOf(UnavailableException.class);
    } finally {
      ServerFaults.thaw();
    }
    assertThat(get("/health").statusCode()).isEqualTo(200);
  }

  @Test
  @EnabledIf(
      value = "dev.footfall.server.Browser#isInstalled",
      disabledReason = "chromedriver is not on PATH")
  void thePageFollowsAUserAndShowsMarkupAsText(@TempDir Path profile) throws Exception {
    try (FootfallServer guarded = new FootfallServer(pipeline.settings, ANY_PORT, TOKEN);
        Browser browser = new Browser(profile)) {
      browser.open(guarded.url());
      browser.awaitText("#sign-in", "needs its token");
      browser.type("#token", TOKEN + "\n");
      browser.awaitText("#catalogue", "LAST_N(product, 2)");
      browser.awaitText("#pipelines", "Stopped");
      browser.awaitText("#activity", "buy");
      browser.type("#keys input", MARKUP + "\n");
      browser.awaitText("#who", MARKUP);
      browser.awaitText("#timeline", PRODUCT);

      pipeline.overwrite("user_profile", MARKUP, "stat:n", Bytes.toBytes(4711L));
      browser.awaitText("#profile", "4711");
      browser.click("#profile .why");
      browser.awaitText("#explanation", "Stored 4711, and 1 from the events");

      assertThat(
              browser
                  .evaluate(
                      "[document.title, document.querySelectorAll('body img, body script').length, document.querySelectorAll('#activity rect').length]")
                  .toString())
          .isEqualTo("[\"Footfall\",0,28]");
    } finally {
      pipeline.overwrite("user_profile", MARKUP, "stat:n", Bytes.toBytes(1L));
    }
  }

  private static <T> List<T> allPages(Function<Optional<String>, ResultPage<T>> pages) {
    List<T> all = new ArrayList<>();
    Optional<String> cursor = Optional.empty();
    do {
      ResultPage<T> page = pages.apply(cursor);
      all.addAll(page.items());
      cursor = page.next();
    } while (cursor.isPresent());
    return all;
  }

  private static String event(String user, String type, String time, String product, Double price) {
    return "{\"user_id\":\"%s\",\"event_type\":\"%s\",\"event_time\":\"2024-03-%s\",\"product\":\"%s\",\"price\":%s}"
        .formatted(user, type, time, product, price);
  }

  private static HttpResponse<String> get(String path) throws Exception {
    return send(request(path));
  }

  private static HttpResponse<String> post(String body) throws Exception {
    return send(request("/v1/profiles").POST(HttpRequest.BodyPublishers.ofString(body)));
  }

  private static HttpRequest.Builder request(String path) {
    return HttpRequest.newBuilder(URI.create(server.url() + path));
  }

  private static HttpResponse<String> send(HttpRequest.Builder request) throws Exception {
    return HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString());
  }
}
