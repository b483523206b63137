package dev.footfall.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.footfall.client.FootfallClient;
import dev.footfall.client.ProfileRow;
import dev.footfall.client.Profiles;
import dev.footfall.client.Status;
import dev.footfall.job.TestPipeline;
import dev.footfall.local.CommandResult;
import dev.footfall.store.Store;
import dev.footfall.store.meta.Heartbeat;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Tests values that are easy to serve wrongly, such as empty strings and damaged cells, through the
 * client, HTTP and the commands.
 */
class ServedValuesIT {
  private static final String LONG_COUPON = "x".repeat(50_001);
  private static final String EMAIL = "ann@example.org";
  private static TestPipeline pipeline;
  private static FootfallClient client;
  private static FootfallServer server;

  @BeforeAll
  static void load(@TempDir Path folder) throws Exception {
    pipeline =
        new TestPipeline(
            folder,
            Map.of(
                "footfall.client.timeout",
                "20s",
                "footfall.client.stale-after",
                "1h",
                "footfall.table.regions",
                "1"));
    pipeline.define(
        "coupon STRING",
        """
        CREATE VIEW user_profile AS
        SELECT user_id, COUNT(*) AS n, LAST_VALUE(coupon) AS coupon,
          COALESCE(MAX(coupon), '') AS best,
          MOD(HASH_CODE(user_id), 10) = 0 AS held_out,
          COALESCE(user_id, 'key(0)') AS name,
          COALESCE(MIN(coupon), 'it''s key(0)') AS least_coupon
        FROM behavior GROUP BY user_id;
        CREATE VIEW coupons AS
        SELECT user_id, VALUE_COUNTS(coupon) AS counts FROM behavior GROUP BY user_id;
        CREATE VIEW by_coupon AS
        SELECT user_id, coupon, COUNT(*) AS n FROM behavior WHERE user_id = 'di' GROUP BY user_id, coupon;
        CREATE VIEW gappy AS SELECT user_id, COUNT(*) AS n FROM behavior GROUP BY user_id;
        CREATE VIEW damaged AS
        SELECT user_id, COUNT(*) AS n, COUNT(coupon) AS m FROM behavior
        WHERE user_id <> 'di' GROUP BY user_id;
        """);
    List<String> events =
        new ArrayList<>(
            List.of(
                event("ann", "'coupon':'','email':'" + EMAIL + "'"),
                event("bob", "'coupon':null"),
                event("cy", "'coupon':'" + LONG_COUPON + "','" + LONG_COUPON + "':1")));
    IntStream.range(0, 150).forEach(i -> events.add(event("di", "'coupon':'c" + i + "'")));
    pipeline.run(
        "run",
        "--sql=" + pipeline.sql,
        "--input=" + Files.write(folder.resolve("events.jsonl"), events));
    recordHeartbeat(System.currentTimeMillis());
    client = FootfallClient.connect(pipeline.settings.asMap());
    server = new FootfallServer(pipeline.settings, new InetSocketAddress("127.0.0.1", 0), null);
  }

  @AfterAll
  static void close() {
    server.close();
    client.close();
  }

  @Test
  void anEmptyStringIsNotNull() {
    assertThat(client.profiles().getAll(List.of("ann", "bob", "nobody")))
        .map(row -> Arrays.asList(row.get("coupon"), row.get("best")))
        .containsExactly(List.of("", ""), Arrays.asList(null, ""), Arrays.asList(null, ""));
    assertThat(client.profiles().select("coupon").get("ann").get("coupon")).isEqualTo("");
    assertThat(pipeline.run("get", "ann", "--json").out()).contains("\"stat:coupon\":\"\"");
  }

  @Test
  void aFeatureThatReadsTheKeyHasNoValueWithoutARow() throws Exception {
    ProfileRow nobody = client.profiles().get("nobody");
    assertThat(
            Stream.of("held_out", "name", "least_coupon")
                .map(it -> nobody.status(it) + " " + nobody.get(it)))
        .containsExactly("NOT_COMPUTED null", "NOT_COMPUTED null", "UNKNOWN it's key(0)");
    assertThat(client.profiles().get("ann").status("held_out")).isEqualTo(Status.PRESENT);
    assertThat(get("/v1/profiles/nobody").body()).contains("\"stat:held_out\":\"not_computed\"");
    assertThat(pipeline.run("get", "nobody").err()).contains("stat:held_out  (not computed");
  }

  @Test
  void aValueIsIncompleteUntilTheJobHasPassedTheGap() throws Exception {
    long completeFrom = System.currentTimeMillis() - 60_000;
    recordHeartbeat(completeFrom - 1);
    try (Store store = Store.open(pipeline.settings)) {
      String measure =
          store
              .catalog()
              .pipeline(pipeline.name)
              .orElseThrow()
              .manifest()
              .measures("gappy")
              .iterator()
              .next();
      store
          .revisions(pipeline.name, "gappy")
          .recordCoverage(measure, 1, Long.MAX_VALUE, completeFrom, true);
    }
    Profiles gappy = client.profiles("gappy");
    List<String> keys = List.of("ann", "nobody");
    assertThat(gappy.getAll(keys)).map(row -> row.status("n").name()).containsOnly("INCOMPLETE");
    assertThat(get("/v1/profiles/ann?view=gappy&status=true").body()).contains("\"incomplete\"");
    assertThat(pipeline.export("gappy").get("ann").has("meta:complete_from")).isTrue();
    assertThat(pipeline.run("get", "nobody", "--view=gappy").err()).contains("incomplete");

    recordHeartbeat(System.currentTimeMillis());

    await()
        .untilAsserted(
            () ->
                assertThat(gappy.getAll(keys))
                    .map(row -> row.status("n"))
                    .containsExactly(Status.PRESENT, Status.UNKNOWN));
    assertThat(pipeline.run("get", "ann", "--view=gappy", "--json").out())
        .doesNotContain("complete_from");
  }

  @Test
  void aPrefixWithMoreRowsThanASmallReadIsAnsweredWhole() throws Exception {
    assertThat(get("/v1/profiles/di?view=by_coupon").body().lines())
        .hasSize(150)
        .doesNotHaveDuplicates();
  }

  @Test
  void aVeryLongNameIsRead() {
    assertThat(client.profiles("coupons").get("cy").get("counts"))
        .isEqualTo(Map.of(LONG_COUPON, 1L));
    assertThat(pipeline.run("export", "coupons").lines()).hasSize(4);
    assertThat(pipeline.run("events", "cy", "--json", "--undeclared").out())
        .contains("{\"" + LONG_COUPON + "\":1}");
  }

  @Test
  void aDamagedCellFailsOnlyItself() throws Exception {
    pipeline.overwrite("damaged", "ann", "stat:n", new byte[3]);
    try (Connection hbase = pipeline.hbase();
        Table table = hbase.getTable(pipeline.table("damaged"))) {
      table.put(
          new Put(new byte[] {'x'})
              .addColumn(Bytes.toBytes("cf"), Bytes.toBytes("foreign"), new byte[1]));
    }
    List<ProfileRow> rows = client.profiles("damaged").getAll(List.of("ann", "bob"));
    assertThat(rows)
        .map(row -> row.status("n") + " " + row.get("m"))
        .containsExactly("UNREADABLE 1", "PRESENT 0");
    assertThatThrownBy(() -> rows.get(0).getLong("n", 0)).hasMessageContaining("is not a BIGINT");

    String marked = "\"meta:status\":{\"stat:n\":\"unreadable\"}";
    assertThat(get("/v1/export?view=damaged").body()).hasLineCount(3).containsOnlyOnce(marked);
    assertThat(get("/v1/export?view=damaged&features=m&where=n%3E5").body())
        .hasLineCount(1)
        .contains(marked);
    CommandResult export = pipeline.attempt("export", "damaged");
    assertThat(export.out()).hasLineCount(3).containsOnlyOnce(marked);
    assertThat(export.status()).isNotZero();
    assertThat(pipeline.attempt("get", "ann", "bob", "--view=damaged").out())
        .contains("(unreadable)", "bob");
  }

  @Test
  void undeclaredFieldsAreShownOnlyOnRequest() throws Exception {
    for (String path :
        List.of(
            "/v1/events/ann?limit=1",
            "/v1/explain/ann?feature=n",
            "/v1/users?type=buy&from=2024-03-09&events=true")) {
      assertThat(get(path).body()).contains("meta:position").doesNotContain(EMAIL);
      assertThat(get(path + "&undeclared=true").body()).contains(EMAIL);
    }
    assertThat(client.events("ann").page(1).toString())
        .contains("meta:position")
        .doesNotContain(EMAIL);
    assertThat(pipeline.run("events", "ann", "--json").out()).doesNotContain(EMAIL);
    assertThat(pipeline.run("events", "ann", "--undeclared").out()).contains(EMAIL);
  }

  /**
   * Records a heartbeat which says that the job has read its topic, and advanced its clock, up to
   * the given time.
   */
  private static void recordHeartbeat(long at) {
    try (Store store = Store.open(pipeline.settings)) {
      store
          .catalog()
          .recordHeartbeat(pipeline.name, new Heartbeat(0, pipeline.name, 0, 0, at, at, at));
    }
  }

  private static String event(String user, String fields) {
    return "{'user_id':'%s','event_type':'buy','event_time':'2024-03-09 12:00',%s}"
        .formatted(user, fields)
        .replace('\'', '"');
  }

  private static HttpResponse<String> get(String path) throws Exception {
    return HttpClient.newHttpClient()
        .send(
            HttpRequest.newBuilder(URI.create(server.url() + path))
                .version(HttpClient.Version.HTTP_1_1)
                .build(),
            HttpResponse.BodyHandlers.ofString());
  }
}
