package dev.footfall.server;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.footfall.job.TestPipeline;
import dev.footfall.store.Store;
import dev.footfall.store.meta.Heartbeat;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.flink.util.TemporaryClassLoaderContext;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests Feast's protocol over HTTP. The Python tests compare it with Feast's own server. */
@Tag("slow")
class FeastRouteIT {
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  /** A user's function, which a server may lack. */
  public static final class Next extends ScalarFunction {
    public String eval(Integer value) {
      return "after " + value;
    }
  }

  @TempDir static Path folder;
  private static TestPipeline pipeline;
  private static FootfallServer server;

  @BeforeAll
  static void load() throws Exception {
    pipeline =
        new TestPipeline(
            folder,
            Map.of(
                "footfall.client.timeout", "20s",
                "footfall.client.stale-after", "1h",
                "footfall.table.regions", "1"));
    pipeline.define(
        "shop BIGINT, price DOUBLE",
        """
        CREATE VIEW users AS
        SELECT user_id, COUNT(*) AS n, SUM(price) AS spend, COUNT(price) AS `model:n`
        FROM behavior GROUP BY user_id;
        CREATE VIEW visits AS
        SELECT user_id, shop, COUNT(*) AS n, COUNT(price) AS m FROM behavior GROUP BY user_id, shop;
        CREATE TABLE asked (user_id STRING, factor INT) WITH ('connector' = 'footfall-request');
        CREATE VIEW scaled AS SELECT u.spend * a.factor AS total
        FROM asked AS a LEFT JOIN users AS u ON u.user_id = a.user_id;
        CREATE VIEW padded AS SELECT REPEAT('x', factor) AS padding FROM asked;
        """);
    List<String> events =
        Stream.of(
                "'ann','shop':1,'price':0.5",
                "'ann','shop':1,'price':1.5",
                "'bob','shop':2",
                "'damaged','shop':2")
            .map("{'event_type':'buy','event_time':'2024-03-09 12:00','user_id':%s}"::formatted)
            .map(event -> event.replace('\'', '"'))
            .toList();
    pipeline.run(
        "run",
        "--sql=" + pipeline.sql,
        "--input=" + Files.write(folder.resolve("events.jsonl"), events));
    pipeline.overwrite("users", "damaged", "stat:spend", new byte[3]);
    long now = System.currentTimeMillis();
    try (Store store = Store.open(pipeline.settings)) {
      store
          .catalog()
          .recordHeartbeat(pipeline.name, new Heartbeat(0, pipeline.name, 0, 0, now, now, now));
    }
    server = start(Map.of());
  }

  @AfterAll
  static void close() {
    server.close();
  }

  @Test
  void theAnswerHasTheKeyAndThenAColumnForEachFeature() throws Exception {
    String asOf =
        TestPipeline.json(pipeline.run("get", "ann", "--view=users", "--json").out())
            .get("meta:as_of")
            .asText();
    String never = "1970-01-01T00:00:00Z";

    assertThat(post(server, "{'features':['users:spend'],'entities':{'user_id':['ann',7]}}").body())
        .isEqualTo(
            """
            {"metadata":{"feature_names":["user_id","spend"]},"results":[\
            {"values":["ann","7"],"statuses":["PRESENT","PRESENT"],"event_timestamps":["%2$s","%2$s"]},\
            {"values":[2.0,null],"statuses":["PRESENT","NOT_FOUND"],"event_timestamps":["%1$s","%2$s"]}]}\
            """
                .formatted(asOf, never));
  }

  @Test
  void aServiceIsAWholeViewAndOnlyResultsArePresent() throws Exception {
    assertThat(
            columns(
                server,
                "{'feature_service':'users','entities':{'user_id':['bob','nobody','damaged','bob']}}"))
        .containsExactly(
            "user_id [bob,nobody,damaged,bob] [PRESENT,PRESENT,PRESENT,PRESENT]",
            "n [1,0,1,1] [PRESENT,PRESENT,PRESENT,PRESENT]",
            "spend [null,null,null,null] [NULL_VALUE,NOT_FOUND,INVALID,NULL_VALUE]",
            "model_n [0,0,0,0] [PRESENT,PRESENT,PRESENT,PRESENT]");
  }

  @Test
  void viewsWithDifferentKeysAreReadInOneCall() throws Exception {
    assertThat(
            columns(
                server,
                """
                {'features':['visits:n','users:n','scaled:total','visits:m'],'full_feature_names':true,
                 'entities':{'shop':['1',2],'other':[0,0],'factor':[3,null],'user_id':['ann','ann']}}
                """))
        .containsExactly(
            "shop [1,2] [PRESENT,PRESENT]",
            "user_id [ann,ann] [PRESENT,PRESENT]",
            "visits__n [2,0] [PRESENT,PRESENT]",
            "visits__m [2,0] [PRESENT,PRESENT]",
            "users__n [2,2] [PRESENT,PRESENT]",
            "scaled__total [6.0,null] [PRESENT,NULL_VALUE]");
  }

  @Test
  void staleValuesAndWhatIsComputedFromThemAreOutsideTheirMaxAge() throws Exception {
    try (FootfallServer strict = start(Map.of("footfall.client.stale-after", "1ms"))) {
      assertThat(
              columns(
                  strict,
                  "{'features':['users:n','scaled:total'],'entities':{'user_id':['ann','damaged'],'factor':[1,1]}}"))
          .endsWith(
              "n [2,1] [OUTSIDE_MAX_AGE,OUTSIDE_MAX_AGE]",
              "total [2.0,null] [OUTSIDE_MAX_AGE,INVALID]");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          'visits:n'            | 'user_id':['ann']              | 400 | FeastError                   | footfall.feast.FootfallOnlineStore
          'visits:n'            | 'user_id':['ann'],'shop':['x'] | 400 | FeastError                   | shop is BIGINT, and cannot be 'x'
          'users:none'          | 'user_id':['ann']              | 400 | FeastError                   | n, spend, model_n
          'scaled:total'        | 'user_id':['ann']              | 400 | FeastError                   | takes (user_id, factor)
          'none:n'              | 'user_id':['ann']              | 404 | FeatureViewNotFoundException | users, visits
          'users:n','visits:n'  | 'user_id':['ann'],'shop':[1]   | 400 | FeatureNameCollisionError    | full_feature_names
          'users:n','users:n'   | 'user_id':['ann']              | 400 | FeatureNameCollisionError    | once
          """)
  void anErrorNamesTheClassThatFeastRaises(
      String features, String entities, int status, String type, String message) throws Exception {
    HttpResponse<String> answer =
        post(server, "{'features':[%s],'entities':{%s}}".formatted(features, entities));
    JsonNode error = TestPipeline.json(TestPipeline.json(answer.body()).textValue());

    assertThat(answer.statusCode()).isEqualTo(status);
    assertThat(error.get("module").asText()).isEqualTo("feast.errors");
    assertThat(error.get("class").asText()).isEqualTo(type);
    assertThat(error.get("message").asText()).contains(message);
  }

  @ParameterizedTest
  @CsvSource({"0, 200", "1000, 200", "1001, 413"})
  void aBatchHasTheUsualLimit(int keys, int status) throws Exception {
    String users = String.join(",", Collections.nCopies(keys, "'a-user-with-a-long-id'"));

    assertThat(
            post(server, "{'features':['users:n'],'entities':{'user_id':[%s]}}".formatted(users))
                .statusCode())
        .isEqualTo(status);
  }

  @Test
  void aHugeAnswerIsRefusedAndOnlyAnswersAreRecorded() throws Exception {
    String body = "{'features':[%s],'entities':{'user_id':[%s],'factor':[%s]}}";
    String ones = String.join(",", Collections.nCopies(1000, "1"));
    String huge = body.formatted("'padded:padding'", ones, ones.replace("1", "33000"));
    String hugeRows = "{'rows':[%s]}".formatted(ones.replace("1", "{'factor':33000}"));

    try (FootfallServer fresh = start(Map.of())) {
      assertThat(post(fresh, huge).statusCode()).isEqualTo(413);
      assertThat(post(fresh, "/v1/requests/padded", hugeRows).statusCode()).isEqualTo(413);
      assertThat(post(fresh, body.formatted("'padded:padding','none:n'", 1, 1)).statusCode())
          .isEqualTo(404);
      assertThat(columns(fresh, body.formatted("'padded:padding'", "1,1", "1,2")))
          .containsExactly("padding [x,xx] [PRESENT,PRESENT]");

      HttpRequest scrape = HttpRequest.newBuilder(URI.create(fresh.url() + "/metrics")).build();
      assertThat(HTTP.send(scrape, HttpResponse.BodyHandlers.ofString()).body())
          .contains("\nfootfall_http_request_view_rows_total 2.0\n");
    }
  }

  @Test
  void aRequestViewThatCannotBeServedIsNotCalledUnknown() throws Exception {
    TestPipeline other = new TestPipeline(folder, pipeline.settings);
    other.define(
        "shop BIGINT",
        """
        CREATE FUNCTION next_of AS '%s';
        CREATE VIEW zones AS SELECT shop, COUNT(*) AS n FROM behavior GROUP BY shop;
        CREATE TABLE asked (factor INT) WITH ('connector' = 'footfall-request');
        CREATE VIEW custom AS SELECT next_of(factor) AS m FROM asked;
        """
            .formatted(Next.class.getName()));
    other.run("run", "--sql=" + other.sql, "--input=" + folder.resolve("events.jsonl"));

    try (FootfallServer lacking = startWithout(Next.class)) {
      HttpResponse<String> answer =
          post(lacking, "{'features':['custom:m'],'entities':{'factor':[1]}}");

      assertThat(answer.body()).contains("custom cannot be loaded here");
      assertThat(answer.statusCode()).isEqualTo(500);
    }
  }

  @Test
  void withNoFileTheCommandDescribesTheStoredViews() {
    assertThat(pipeline.run("feast").out())
        .contains("name=\"users\"", "entities=[user_id_entity, shop_entity]")
        .contains("Field(name=\"spend\", dtype=Float64)")
        .contains("name=\"model_n\", dtype=Int64, tags={\"footfall.qualifier\": \"model:n\"}")
        .doesNotContain("scaled", "meta");
  }

  private static FootfallServer startWithout(Class<?> function) throws Exception {
    ClassLoader usual = Thread.currentThread().getContextClassLoader();
    ClassLoader lacking =
        new ClassLoader(usual) {
          @Override
          protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (name.equals(function.getName())) {
              throw new ClassNotFoundException(name);
            }
            return super.loadClass(name, resolve);
          }
        };
    try (TemporaryClassLoaderContext unused = TemporaryClassLoaderContext.of(lacking)) {
      return start(Map.of());
    }
  }

  private static FootfallServer start(Map<String, String> settings) throws Exception {
    return new FootfallServer(
        pipeline.settings.with(settings), new InetSocketAddress("127.0.0.1", 0), null);
  }

  /** Returns the name, the values and the statuses of each column, without quotes. */
  private static List<String> columns(FootfallServer from, String body) throws Exception {
    HttpResponse<String> response = post(from, body);
    assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
    JsonNode answer = TestPipeline.json(response.body());
    JsonNode names = answer.at("/metadata/feature_names");
    return IntStream.range(0, names.size())
        .mapToObj(
            i ->
                "%s %s %s"
                    .formatted(
                        names.get(i),
                        answer.at("/results/" + i + "/values"),
                        answer.at("/results/" + i + "/statuses"))
                    .replace("\"", ""))
        .toList();
  }

  private static HttpResponse<String> post(FootfallServer to, String body) throws Exception {
    return post(to, FeastRoute.PATH, body);
  }

  /** Sends no Content-Type, like Feast's client. */
  private static HttpResponse<String> post(FootfallServer to, String path, String body)
      throws Exception {
    return HTTP.send(
        HttpRequest.newBuilder(URI.create(to.url() + path))
            .POST(HttpRequest.BodyPublishers.ofString(body.replace('\'', '"')))
            .build(),
        HttpResponse.BodyHandlers.ofString());
  }
}
