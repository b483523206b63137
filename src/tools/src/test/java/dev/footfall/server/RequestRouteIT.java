package dev.footfall.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.footfall.FootfallException;
import dev.footfall.UnavailableException;
import dev.footfall.client.InputStatus;
import dev.footfall.client.RequestClient;
import dev.footfall.client.RequestResult;
import dev.footfall.client.RequestRow;
import dev.footfall.client.Requests;
import dev.footfall.client.Status;
import dev.footfall.job.TestPipeline;
import dev.footfall.local.CommandResult;
import java.io.InputStream;
import java.math.BigDecimal;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Calls request views over HTTPS, from Java and from the command line. The pipeline ran over a
 * file, so its rows are stale. JSON here has apostrophes for quotes.
 */
@Tag("slow")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class RequestRouteIT {
  private static final String ODD = "Echo.v-2";
  private static final String VIEWS =
      """
      CREATE VIEW spending AS SELECT user_id, SUM(cents) AS spent FROM behavior GROUP BY user_id;
      CREATE TABLE basket (user_id STRING, cents BIGINT NOT NULL, %s STRING)
      WITH ('connector' = 'footfall-request');
      CREATE VIEW risk AS SELECT cents, cents + s.spent AS total
      FROM basket AS r LEFT JOIN spending AS s ON s.user_id = r.user_id;
      CREATE TABLE sent (
        price DECIMAL(30, 2), seen TIMESTAMP_LTZ(3), taste ARRAY<FLOAT>, tags MAP<STRING, BIGINT>
      ) WITH ('connector' = 'footfall-request');
      CREATE VIEW `%s` AS SELECT price, seen, taste, tags FROM sent;
      """;
  private static final String TOKENS =
      """
      {"tokens": [
        {"token": "a-token-for-everything", "views": "*", "events": true},
        {"token": "a-token-for-checkout", "views": ["risk", "planned"]},
        {"token": "a-token-for-profiles", "views": ["spending"]}
      ]}
      """;

  @TempDir static Path folder;
  private static TestPipeline pipeline;
  private static Path events;
  private static Path certificate;
  private static FootfallServer server;
  private static HttpClient http;

  @BeforeAll
  static void load() throws Exception {
    pipeline = new TestPipeline(folder, Map.of("footfall.client.timeout", "20s"));
    events =
        write(
            "events.jsonl",
            """
            {'user_id':7,'event_type':'buy','event_time':'2024-03-09 12:00','cents':150}
            {'user_id':'7','event_type':'buy','event_time':'2024-03-09 12:01','cents':100}
            """);
    install("coupon");
    TestAuthority authority = new TestAuthority();
    TestAuthority.Issued issued = authority.issue("server");
    http = authority.newClient();
    certificate = write("tls.crt", issued.chain());
    PemFiles pem = new PemFiles(certificate, write("tls.key", issued.key()));
    InetSocketAddress address = new InetSocketAddress("127.0.0.1", 0);
    Listener listener = new Listener(address, null, write("tokens.json", TOKENS), pem, text -> {});
    server = new FootfallServer(pipeline.settings, listener);
  }

  @AfterAll
  static void close() {
    server.close();
  }

  @Test
  void itAnswersEachRowAndSaysWhichReadStaleValues() throws Exception {
    JsonNode answer =
        json(
            post(
                "checkout",
                "risk",
                "{'context':{'cents':5},'rows':[{'user_id':7},{},{'user_id':'7'},{'user_id':8}]}"));

    assertThat(answer.findValuesAsText("total")).containsExactly("255", "null", "255", "null");
    assertThat(answer.at("/meta/inputs"))
        .isEqualTo(
            json("[{'input':'spending','column':'stat:spent','status':'stale','rows':[0,2,3]}]"));
    assertThat(json(post("checkout", "risk", "{'rows':[]}")).get("rows")).isEmpty();
    assertThat(get("checkout", "/metrics").body())
        .contains("_count{route=\"/v1/requests/{view}\",status=\"200\"}")
        .containsPattern("view_unreliable_total\\{status=\"stale\"} [1-9]")
        .doesNotContain("risk");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      checkout   | risk    | {'rows':[{'cents':1},{'cents':'x'}]} | 400 | not a number.","row":1,"column":"cents"}
      checkout   | risk    | {'context':{'cent':1}} | 400 | Did you mean cents?","column":"cent"}
      checkout   | risk    | cents=1 | 400 | not JSON
      checkout   | planned | {}      | 404 | Name one of these: risk"}
      everything | none    | {}      | 404 | no request view 'none'
      checkout   | none    | {}      | 403 | only these views: risk, planned"}
      profiles   | risk    | {}      | 403 | only these views: spending"}
      nobody     | risk    | {}      | 401 | Bearer
      """)
  void aRefusalGivesItsCause(String caller, String view, String body, int status, String cause)
      throws Exception {
    HttpResponse<String> answer = post(caller, view, body);

    assertThat(answer.body()).contains(cause);
    assertThat(answer.statusCode()).isEqualTo(status);
  }

  @Test
  void tooManyRowsGet413() throws Exception {
    assertThat(json(post("checkout", "risk", rows(1000))).get("rows")).hasSize(1000);
    assertThat(post("checkout", "risk", rows(1001)).statusCode()).isEqualTo(413);
  }

  @Test
  void aMissedDeadlineGets503ThatNamesNoInput() {
    await()
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(
            () -> {
              HttpResponse<String> late = post("checkout", "risk?timeout_ms=1", rows(1000));
              assertThat(late.statusCode()).isEqualTo(503);
              assertThat(late.body()).contains("deadline").doesNotContain("spending");
            });
  }

  @Test
  void aCallerLearnsOnlyOfItsOwnViews() throws Exception {
    JsonNode all = json(get("everything", "/v1/requests"));
    assertThat(all.at("/views/0/name").asText()).isEqualTo(ODD);
    assertThat(all.at("/views/1/request/1"))
        .isEqualTo(json("{'name':'cents','type':'BIGINT','not_null':true}"));
    assertThat(all.at("/views/1/outputs/1"))
        .isEqualTo(json("{'name':'total','type':'BIGINT','sql':'cents + s.spent'}"));
    assertThat(all.at("/views/1/inputs"))
        .isEqualTo(
            json(
                "[{'name':'spending','keyed':false,'key':[{'name':'user_id','type':'STRING','from':['user_id']}]}]"));
    for (String path : List.of("/v1/requests", "/openapi.json")) {
      assertThat(get("checkout", path).body())
          .contains("coupon")
          .doesNotContain("spending", "taste");
      assertThat(get("profiles", path).body()).doesNotContain("coupon", "taste");
    }
    assertThat(get("nobody", "/openapi.json").body()).contains("{view}").doesNotContain("coupon");
    assertThat(get("checkout", "/v1/profiles/7?view=spending").statusCode()).isEqualTo(403);
  }

  @Test
  void theJavaClientKeepsEveryDigitAndGivesStatuses() throws Exception {
    RequestResult result =
        client("checkout")
            .view("risk")
            .within(Duration.ofMinutes(1))
            .getAsync(
                Map.of("cents", Long.MAX_VALUE - 251), List.of(Map.of(), Map.of("user_id", 7)))
            .get();

    assertThat(result.rows().get(0).getLong("total", -1)).isEqualTo(-1);
    assertThat(result.rows().get(0).inputs()).isEmpty();
    assertThat(result.rows().get(1).get("total")).isEqualTo(Long.MAX_VALUE - 1);
    assertThat(result.rows().get(1).inputs())
        .containsExactly(new InputStatus("spending", "stat:spent", Status.STALE, List.of(1)));

    BigDecimal price = new BigDecimal("1234567890123456789012345678.90");
    Instant seen = Instant.parse("2024-03-09T04:00:00.123Z");
    Map<String, Object> sent =
        Map.ofEntries(
            Map.entry("price", price),
            Map.entry("seen", seen.atZone(ZoneId.of("Europe/Paris"))),
            Map.entry("taste", new float[] {0.1f, 2}),
            Map.entry("tags", Map.of("é\"", 1)));
    RequestRow row = client("everything").view(ODD).within(Duration.ofMinutes(1)).get(sent).row();
    assertThat(row.outputs().stream().map(row::get))
        .containsExactly(price, seen, List.of(0.1f, 2f), Map.of("é\"", 1L));
  }

  @Test
  void theJavaClientTellsARefusalFromAServerThatItDoesNotTrust() {
    Duration patience = Duration.ofMinutes(1);
    assertThatThrownBy(() -> client("checkout").view("risk").within(patience).get(Map.of()))
        .isExactlyInstanceOf(FootfallException.class)
        .hasMessageContaining("400: rows[0].cents: needs a value");
    RequestClient wary = RequestClient.to(server.url()).build();
    assertThatThrownBy(() -> wary.view("risk").within(patience).get(Map.of()))
        .isInstanceOf(UnavailableException.class)
        .hasMessageContaining("trust()");
  }

  @Test
  void theCommandGivesTheSameWithNoServer() throws Exception {
    Path users = write("users.csv", "user_id\n7\n8\n");
    CommandResult table = pipeline.run("request", "risk", "cents=5", "--rows=" + users);
    assertThat(table.lines())
        .containsExactly("  row  cents  total", "  0    5      255", "  1    5      NULL");
    assertThat(table.err()).contains("Warning: spending is stale: stat:spent.");

    Path body = write("body.json", "{'context':{'user_id':7,'cents':5}}");
    assertThat(pipeline.run("request", "risk", "--body=" + body, "--json").out())
        .startsWith("{\"rows\":[{\"cents\":5,\"total\":255}],\"meta\":{");
  }

  @Test
  void theCommandReadsABodyFromStandardInput() throws Exception {
    InputStream usual = System.in;
    try (InputStream body = Files.newInputStream(write("piped.json", "{'rows':[{'cents':6}]}"))) {
      System.setIn(body);
      assertThat(pipeline.run("request", "risk", "--body", "-").lines())
          .containsExactly("  cents  6", "  total  NULL");
    } finally {
      System.setIn(usual);
    }
  }

  @Test
  @Order(Integer.MAX_VALUE)
  void aCallerThatIgnoresUnknownColumnsOutlivesAnUpgrade() throws Exception {
    Map<String, Object> both = Map.of("cents", 1, "coupon", "old", "channel", "new");
    Requests risk = client("checkout").view("risk").within(Duration.ofMinutes(1));
    assertThat(risk.ignoringUnknown().get(both).ignored()).containsExactly("channel");

    install("channel");

    await()
        .atMost(Duration.ofMinutes(1))
        .until(() -> risk.ignoringUnknown().get(both).ignored().equals(List.of("coupon")));
    assertThat(risk.get(Map.of("cents", 1)).row().get("cents")).isEqualTo(1L);
    assertThat(get("checkout", "/openapi.json").body())
        .contains("channel")
        .doesNotContain("coupon");
  }

  private static void install(String optionalColumn) throws Exception {
    pipeline.define("cents BIGINT", VIEWS.formatted(optionalColumn, ODD));
    pipeline.run("run", "--sql=" + pipeline.sql, "--input=" + events, "--append");
  }

  private static RequestClient client(String caller) {
    return RequestClient.to(server.url()).token("a-token-for-" + caller).trust(certificate).build();
  }

  private static String rows(int count) {
    String rows = String.join(",", Collections.nCopies(count, "{'user_id':7}"));
    return "{'context':{'cents':1},'rows':[" + rows + "]}";
  }

  private static Path write(String name, String text) throws Exception {
    return Files.writeString(folder.resolve(name), text.replace('\'', '"'));
  }

  private static JsonNode json(String text) {
    return TestPipeline.json(text.replace('\'', '"'));
  }

  private static JsonNode json(HttpResponse<String> answer) {
    assertThat(answer.statusCode()).as(answer.body()).isEqualTo(200);
    return TestPipeline.json(answer.body());
  }

  private static HttpResponse<String> get(String caller, String path) throws Exception {
    return http.send(request(caller, path).build(), HttpResponse.BodyHandlers.ofString());
  }

  private static HttpResponse<String> post(String caller, String view, String body)
      throws Exception {
    return http.send(
        request(caller, "/v1/requests/" + view)
            .POST(HttpRequest.BodyPublishers.ofString(body.replace('\'', '"')))
            .build(),
        HttpResponse.BodyHandlers.ofString());
  }

  private static HttpRequest.Builder request(String caller, String path) {
    return HttpRequest.newBuilder(URI.create(server.url() + path))
        .header("Authorization", "Bearer a-token-for-" + caller);
  }
}
