package dev.footfall.server;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.footfall.client.FootfallClient;
import dev.footfall.config.Settings;
import dev.footfall.feast.FeastViews;
import dev.footfall.job.TestPipeline;
import dev.footfall.serving.RequestService;
import dev.footfall.serving.log.RequestLog;
import dev.footfall.store.hbase.StoreSettings;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** Calls every route with every kind of token, on two pipelines with a view each. */
class TokenLimitsIT {
  private static final String TOKENS =
      """
      {"tokens": [
        {"token": "a-token-for-everything", "views": "*", "events": true},
        {"token": "a-token-for-profiles", "views": "*"},
        {"token": "a-token-for-support", "views": ["visits"], "events": true},
        {"token": "a-token-for-ranking", "views": ["visits"]},
        {"token": "a-token-for-metrics", "views": []},
        {"token": "a-token-for-drift", "views": [], "statistics": true},
        {"token": "a-token-for-planning", "views": ["visits", "planned"], "events": true}
      ]}
      """;

  /** The callers, in the order of the statuses in {@link #REQUESTS}. "" sends no token. */
  private static final List<String> CALLERS =
      List.of("everything", "profiles", "support", "ranking", "metrics", "nobody", "");

  /** A value that only an event has. */
  private static final String RAW = "raw-field";

  /** The name, feature and value of the view that only "*" includes. */
  private static final String[] OTHER_VIEW = {"user_profile", "salary", "987654321"};

  private static final List<String> REQUESTS =
      List.of(
          "200 200 200 200 403 401 401 /v1/profiles/ann",
          "200 200 200 200 403 401 401 /v1/profiles/ann?view=visits",
          "200 200 403 403 403 401 401 /v1/profiles/ann?view=user_profile",
          "200 200 403 403 403 401 401 /v1/profiles/ann?view=",
          "400 400 403 403 403 401 401 /v1/profiles/ann?view=none",
          "400 400 400 400 400 401 401 /v1/profiles/ann?view=visits&view=user_profile",
          "400 400 400 400 403 401 401 /v1/profiles/ann?features=none",
          "200 200 200 200 403 401 401 /v1/rows/ann",
          "200 200 403 403 403 401 401 /v1/rows/ann?view=user_profile",
          "200 200 200 200 403 401 401 /v1/profiles",
          "200 200 403 403 403 401 401 /v1/profiles?view=user_profile",
          "200 200 200 200 403 401 401 /v1/export",
          "200 200 403 403 403 401 401 /v1/export?view=user_profile",
          "400 400 400 400 403 401 401 /v1/export?where=none%3E1",
          "200 403 200 403 403 401 401 /v1/events/ann?undeclared=true",
          "200 403 200 403 403 401 401 /v1/users?type=buy&from=2024-03-09",
          "200 403 200 403 403 401 401 /v1/users?type=buy&from=2024-03-09&events=true",
          "200 403 200 403 403 401 401 /v1/explain/ann?view=visits&feature=n",
          "200 403 403 403 403 401 401 /v1/explain/ann?view=user_profile&feature=salary",
          "400 403 400 403 403 401 401 /v1/explain/ann?feature=none",
          "200 403 200 403 403 401 401 /v1/activity",
          "400 403 400 403 403 401 401 /v1/keyed-row?table=none&key=1",
          "400 403 400 403 403 401 401 /v1/keyed-rows?table=none",
          "404 404 403 403 403 401 401 /v1/requests/none",
          "404 404 404 404 403 401 401 /v1/requests/visits",
          "200 200 200 200 403 401 401 /get-online-features#visits:n",
          "200 200 403 403 403 401 401 /get-online-features#visits:n,user_profile:salary",
          "404 404 403 403 403 401 401 /get-online-features#none:n",
          "400 400 400 400 403 401 401 /get-online-features#visits:none",
          "200 200 200 200 200 401 401 /v1/requests",
          "200 200 200 200 200 401 401 /v1/features",
          "200 200 200 200 200 401 401 /v1/features?brief=true",
          "200 200 200 200 200 401 401 /v1/pipelines",
          "200 200 200 200 200 401 401 /v1/stats",
          "200 200 200 200 403 401 401 /v1/stats?view=visits",
          "200 200 403 403 403 401 401 /v1/stats?view=user_profile",
          "400 400 403 403 403 401 401 /v1/stats?view=none",
          "200 200 200 200 200 401 401 /metrics",
          "200 200 200 200 200 200 200 /health");

  private static TestPipeline visits;
  private static TestPipeline salaries;
  private static FootfallServer server;
  private static HttpClient http;
  private static Path tokens;

  @BeforeAll
  static void load(@TempDir Path folder) throws Exception {
    visits = new TestPipeline(folder, Map.of("footfall.client.timeout", "20s"));
    salaries =
        new TestPipeline(
            folder, Map.of("footfall.namespace", visits.settings.get(StoreSettings.NAMESPACE)));
    Path events =
        Files.writeString(
            folder.resolve("events.jsonl"),
            """
            {"user_id":"ann","event_type":"buy","event_time":"2024-03-09 12:00","note":"%s"}
            """
                .formatted(RAW));
    String view = "CREATE VIEW %s AS SELECT user_id, %s FROM behavior GROUP BY user_id;";
    visits.define("note STRING", view.formatted("visits", "COUNT(*) AS n"));
    salaries.define(
        "note STRING", view.formatted("user_profile", "COUNT(*) * 987654321 AS salary"));
    for (TestPipeline each : List.of(visits, salaries)) {
      each.run("run", "--sql=" + each.sql, "--input=" + events);
    }
    TestAuthority authority = new TestAuthority();
    TestAuthority.Issued issued = authority.issue("server");
    http = authority.newClient();
    tokens = Files.writeString(folder.resolve("tokens.json"), TOKENS);
    server =
        start(
            new PemFiles(
                Files.writeString(folder.resolve("tls.crt"), issued.chain()),
                Files.writeString(folder.resolve("tls.key"), issued.key())));
    // Only then could the statistics of one view reach the token of the other.
    Browser.eventually(
        () -> assertThat(call("everything", "/metrics").body()).contains("stat:salary", "stat:n"));
  }

  @AfterAll
  static void close() {
    server.close();
  }

  @ParameterizedTest
  @FieldSource("REQUESTS")
  void eachCallerGetsOnlyWhatItsTokenGrants(String request) throws Exception {
    String[] words = request.split(" ", -1);
    for (int i = 0; i < CALLERS.size(); i++) {
      String caller = CALLERS.get(i);
      HttpResponse<String> answer = call(caller, words[CALLERS.size()]);

      assertThat(answer.statusCode()).as("%s: %s", caller, answer.body()).hasToString(words[i]);
      assertThat(answer.body()).as(caller).doesNotContain("a-token-for");
      if (!List.of("everything", "support").contains(caller)) {
        assertThat(answer.body()).as(caller).doesNotContain(RAW);
      }
      if (!List.of("everything", "profiles").contains(caller)) {
        assertThat(answer.body())
            .as(caller)
            .doesNotContain(OTHER_VIEW)
            .doesNotContain(salaries.name);
      }
    }
  }

  @Test
  void everyRouteButThePagesFilesIsAmongTheRequests() throws Exception {
    try (FootfallClient client = FootfallClient.connect(visits.settings.asMap());
        RequestService requests = RequestService.open(visits.settings);
        InspectionRoutes inspection = new InspectionRoutes(visits.settings, requests.compiled())) {
      Stream<Route> untried =
          Routes.all(
                  new ReadRoutes(client),
                  new RequestRoutes(
                      requests,
                      RequestLog.open(Settings.DEFAULTS, notice -> {}),
                      new RequestMetrics()),
                  new FeastViews(client),
                  inspection,
                  new RequestMetrics())
              .stream()
              .filter(
                  route ->
                      REQUESTS.stream()
                          .noneMatch(each -> route.matches(each.replaceAll(".* |[?#].*", ""))));

      assertThat(untried).map(Route::path).allMatch(path -> path.matches("/|.*\\.(js|css|json)"));
    }
  }

  @Test
  void whatIsGrantedIsServed() throws Exception {
    assertThat(call("profiles", "/v1/export").body()).contains("salary", "987654321");
    assertThat(call("ranking", "/v1/profiles/ann").body()).contains("\"stat:n\":1");
    assertThat(call("support", "/v1/events/ann").body()).contains(RAW);
    assertThat(call("support", "/v1/explain/ann?feature=n").body()).contains(RAW);

    JsonNode catalogue = TestPipeline.json(call("ranking", "/v1/features").body());
    assertThat(catalogue.findValuesAsText("name")).containsExactly("visits");
    assertThat(catalogue.get("access"))
        .hasToString("{\"views\":[\"visits\"],\"events\":false,\"statistics\":false}");
  }

  @Test
  void statisticsGiveTheGaugesOfEveryViewAndNothingElse() throws Exception {
    assertThat(call("drift", "/metrics").body())
        .contains("view=\"visits\"", "view=\"user_profile\"")
        .doesNotContain("987654321");
    assertThat(call("drift", "/v1/stats").body()).doesNotContain("visits", "user_profile");
    for (String path : List.of("stats?view=visits", "profiles/ann?view=visits", "events/ann")) {
      assertThat(call("drift", "/v1/" + path).statusCode()).as(path).isEqualTo(403);
    }
  }

  @Test
  void onlyATokenWithNoLimitsIsToldWhyAPipelineIsStale() throws Exception {
    assertThat(call("everything", "/v1/pipelines").body())
        .contains(visits.name, salaries.name)
        .doesNotContain("withheld");
    for (String caller : List.of("profiles", "support", "ranking")) {
      JsonNode report = TestPipeline.json(call(caller, "/v1/pipelines").body());
      assertThat(report.findValuesAsText("name")).contains(visits.name);
      assertThat(report.findValuesAsText("cause"))
          .containsOnly("The cause is withheld from a token with limits.");
    }
  }

  @Test
  void anErrorListsOnlyTheViewsOfTheToken() throws Exception {
    for (String path :
        List.of("profiles/ann?", "rows/ann?", "profiles?", "export?", "explain/ann?feature=n&")) {
      assertThat(call("planning", "/v1/" + path + "view=planned").body())
          .contains("No view 'planned' is stored. Name one of these: visits\"");
      assertThat(call("planning", "/v1/" + path).body())
          .contains("Give the parameter 'view', with one of these: visits, planned\"");
    }
    assertThat(call("ranking", "/v1/profiles/ann?view=none").body())
        .isEqualTo(call("ranking", "/v1/profiles/ann?view=user_profile").body());
  }

  @Test
  void theCommandChecksItsFilesBeforeItServes() {
    assertThat(visits.attempt("serve", "--tls-cert=" + tokens).err()).contains("Give both");
    assertThat(visits.attempt("serve", "--tokens=" + visits.sql).err()).contains("not valid JSON");
    assertThat(visits.attempt("serve", "--tls-cert=" + tokens, "--tls-key=" + visits.sql).err())
        .contains(tokens + " has no PEM certificate");
  }

  @Test
  @EnabledIf(
      value = "dev.footfall.server.Browser#isInstalled",
      disabledReason = "chromedriver is not on PATH")
  void thePageShowsWhatIsGrantedAndSaysWhatIsWithheld(@TempDir Path profile) throws Exception {
    try (FootfallServer plain = start(null);
        Browser browser = new Browser(profile)) {
      browser.open(plain.url() + "/#user=ann");
      browser.awaitText("#sign-in", "needs its token");
      browser.fill("#token", "a-token-for-ranking\n");
      browser.awaitText("#access", "only these views: visits", "Events, explanations");
      browser.awaitText("#catalogue", "COUNT(*)");
      browser.awaitText("#profile", "stat:n");
      browser.awaitText("#timeline", "withheld");
      browser.awaitText("#activity-card", "may not read events");
      browser.awaitText("#pipelines", visits.name, "withheld");
      assertThat(browser.texts("#profile .why")).isEmpty();
      assertThat(browser.text("body")).doesNotContain(OTHER_VIEW).doesNotContain(RAW, "Counting");

      browser.open(plain.url() + "/#view=user_profile&user=ann");
      browser.awaitText("#profile", "This token reads no view user_profile");

      browser.click("#sign-out");
      browser.awaitText("#sign-in", "needs its token");
      browser.fill("#token", "a-token-for-everything\n");
      browser.awaitText("main", "987654321", RAW, "explain");
      assertThat(browser.texts("#access")).isEmpty();
    }
  }

  private static FootfallServer start(PemFiles pem) throws Exception {
    return new FootfallServer(
        visits.settings,
        new Listener(new InetSocketAddress("127.0.0.1", 0), null, tokens, pem, notice -> {}));
  }

  private static HttpResponse<String> call(String caller, String path) throws Exception {
    HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(server.url() + path));
    if (!caller.isEmpty()) {
      request.header("Authorization", "Bearer a-token-for-" + caller);
    }
    if (path.matches("/v1/(profiles|keyed-rows|requests/\\w+)(\\?.*)?")) {
      request.POST(HttpRequest.BodyPublishers.ofString("{\"keys\": [\"ann\"]}"));
    } else if (path.startsWith(FeastRoute.PATH)) {
      // The fragment, which is not sent, lists the features.
      String features = URI.create(path).getFragment().replace(",", "\",\"");
      request.POST(
          HttpRequest.BodyPublishers.ofString(
              "{\"features\": [\"%s\"], \"entities\": {\"user_id\": [\"ann\"]}}"
                  .formatted(features)));
    }
    return http.send(request.build(), HttpResponse.BodyHandlers.ofString());
  }
}
