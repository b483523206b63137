package dev.footfall.store.mirror;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.footfall.client.FootfallClient;
import dev.footfall.client.ProfileRow;
import dev.footfall.client.Profiles;
import dev.footfall.config.Settings;
import dev.footfall.job.TestPipeline;
import dev.footfall.local.CommandResult;
import dev.footfall.local.JavaProcess;
import dev.footfall.schema.Profile;
import dev.footfall.server.FootfallServer;
import dev.footfall.store.Store;
import dev.footfall.store.hbase.KeyRange;
import dev.footfall.store.meta.ColumnOwnership;
import dev.footfall.store.meta.MirroredView;
import dev.footfall.store.profile.ProfileRows;
import dev.footfall.testing.TestRedis;
import java.io.File;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Reads a real HBase and a mirror of it through the client, the server and the commands. In the
 * view {@code planted}, Redis has another value than HBase, which shows where a read went.
 */
@Tag("slow")
class MirroredServingIT {
  private static final List<String> USERS = List.of("ann", "bob", "cy", "nobody", "ann");
  private static TestRedis redis;
  private static TestPipeline pipeline;
  private static Settings mirrored;

  @BeforeAll
  static void load(@TempDir Path folder) throws Exception {
    redis = TestRedis.start();
    pipeline =
        new TestPipeline(
            folder, Map.of("footfall.client.timeout", "40s", "footfall.table.regions", "1"));
    pipeline.define(
        "shop INT, coupon STRING",
        """
        CREATE VIEW user_profile AS
        SELECT user_id, COUNT(*) AS n, LAST_VALUE(coupon) AS coupon, UPPER(user_id) AS name
        FROM behavior GROUP BY user_id;
        CREATE VIEW planted AS
        SELECT user_id, shop, COUNT(*) AS n FROM behavior GROUP BY user_id, shop;
        CREATE TABLE ask (user_id STRING, shop INT) WITH ('connector' = 'footfall-request');
        CREATE VIEW visits AS SELECT p.n FROM ask AS r
        LEFT JOIN planted AS p ON p.user_id = r.user_id AND p.shop = r.shop;
        """);
    String events =
        """
        {"user_id":"ann","event_type":"buy","event_time":"2024-03-09 12:00","shop":7,"coupon":""}
        {"user_id":"bob","event_type":"buy","event_time":"2024-03-09 12:00","shop":7}
        """;
    Path input = Files.writeString(folder.resolve("events.jsonl"), events);
    pipeline.run("run", "--sql=" + pipeline.sql, "--input=" + input);
    Path people = Files.writeString(folder.resolve("people.csv"), "user_id,age\nann,31\ncy,45\n");
    pipeline.run("import", "--view=user_profile", "--input=" + people);
    mirrored = pipeline.settings.with(HandMirror.at(redis.url()).asMap());
    try (Store store = Store.open(pipeline.settings);
        RedisServers servers = RedisServers.open(mirrored)) {
      copy(store, servers, "user_profile");
      HandMirror planted = copy(store, servers, "planted").get(0);
      planted.set(List.of("ann", "7"), planted.encode(1, new Object[] {99L}));
    }
  }

  @AfterAll
  static void stop() throws Exception {
    redis.close();
  }

  @Test
  void theClientGivesWhatHBaseWould() {
    try (FootfallClient plain = FootfallClient.connect(pipeline.settings.asMap());
        FootfallClient client = FootfallClient.connect(mirrored.asMap())) {
      for (String[] features : new String[][] {{}, {"age"}, {"coupon", "age", "n"}}) {
        List<String> expected = json(plain.profiles().select(features).getAll(USERS));
        Profiles query = client.profiles().select(features);
        assertThat(json(query.getAll(USERS))).isEqualTo(expected);
        assertThat(json(query.getAllAsync(USERS).join())).isEqualTo(expected);
      }
      assertThat(client.mirrorReads().served()).isPositive();
      assertThat(plain.mirrorReads().served() + plain.mirrorReads().fellBack()).isZero();
    }
  }

  @Test
  void everyReadOfACompleteKeyUsesTheMirrorAndNoScanDoes() {
    try (FootfallClient client = FootfallClient.connect(mirrored.asMap())) {
      Profiles planted = client.profiles("planted");
      assertThat(
              List.of(
                  planted.get("ann", "007"),
                  planted.getAsync("ann", "7").join(),
                  planted.startingWith("ann", "7").get(0),
                  planted.startingWith("ann").get(0)))
          .map(row -> row.get("n"))
          .containsExactly(99L, 99L, 99L, 1L);
      assertThat(client.mirrorReads().served()).isEqualTo(3);
    }
    String config = "-Dfootfall.mirror.url=" + redis.url();
    assertThat(pipeline.run("export", "planted", config).out()).doesNotContain(":99");
  }

  @Test
  void theServerUsesItForProfilesAndRequestViewsAndCountsTheRows() throws Exception {
    try (FootfallServer server =
        new FootfallServer(mirrored, new InetSocketAddress("127.0.0.1", 0), null)) {
      assertThat(call(server, "/v1/profiles/ann?view=planted&key=7", "")).contains("n\":99");
      assertThat(call(server, "/v1/profiles?view=planted", "{'keys':[['ann',7],['bob',7]]}"))
          .containsSubsequence("n\":99", "n\":1,");
      assertThat(call(server, "/v1/requests/visits", "{'context':{'user_id':'ann','shop':7}}"))
          .contains("n\":99");
      assertThat(call(server, "/metrics", ""))
          .contains(
              "footfall_http_mirror_rows_total 4.0",
              "footfall_http_mirror_fallback_rows_total{reason=\"unavailable\"} 0.0");
    }
  }

  @Test
  void aFrozenRedisLeavesTheCallerTimeForHBase() throws Exception {
    redis.freeze();
    try (FootfallClient client = FootfallClient.connect(mirrored.asMap())) {
      Profiles planted = client.profiles("planted").within(Duration.ofSeconds(1));
      await()
          .atMost(Duration.ofMinutes(1))
          .ignoreExceptions()
          .untilAsserted(() -> assertThat(planted.get("ann", "7").get("n")).isEqualTo(1L));
      assertThat(client.mirrorReads().fallbacks().get("unavailable")).isPositive();
    } finally {
      redis.thaw();
    }
  }

  @Test
  void aServiceNeedsJedisOnlyIfItSetsAMirror() throws Exception {
    String classPath =
        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
            .filter(entry -> !entry.contains("jedis"))
            .collect(joining(File.pathSeparator));
    String[] settings =
        mirrored.asMap().entrySet().stream().map(Object::toString).toArray(String[]::new);

    CommandResult result =
        JavaProcess.run(JavaProcess.of(classPath, Service.class.getName(), settings));

    assertThat(result.out()).containsSubsequence("read 1 1 0", "redis.clients:jedis");
  }

  static final class Service {
    private Service() {}

    public static void main(String[] arguments) {
      Map<String, String> settings = new HashMap<>();
      Stream.of(arguments).map(it -> it.split("=", 2)).forEach(it -> settings.put(it[0], it[1]));
      Map<String, String> plain = new HashMap<>(settings);
      plain.remove("footfall.mirror.url");
      try (FootfallClient client = FootfallClient.connect(plain)) {
        Profiles planted = client.profiles("planted");
        System.out.printf(
            "read %s %s %s%n",
            planted.get("ann", "7").get("n"),
            planted.getAsync("ann", "7").join().get("n"),
            client.mirrorReads().fellBack());
      }
      FootfallClient.connect(settings).close();
    }
  }

  private static List<HandMirror> copy(Store store, RedisServers servers, String view) {
    store.catalog().mirrors().create(view, redis.url());
    MirroredView record =
        store
            .catalog()
            .mirrors()
            .update(view, was -> was.placed(redis.url(), 1).writtenBy(pipeline.name, true))
            .orElseThrow();
    List<HandMirror> mirrors = new ArrayList<>();
    for (ColumnOwnership owner : store.catalog().ownership().on(view)) {
      HandMirror mirror = new HandMirror(servers, record, owner);
      ProfileRows rows = new ProfileRows(owner.view(), List.of(owner), Map.of(), false);
      try (Stream<Profile> stored =
          store.lookup(store.names().view(view), rows, Duration.ofMinutes(1)).scan(KeyRange.ALL)) {
        stored.forEach(row -> mirror.set(row.key(), mirror.encode(row.asOf(), row.values())));
      }
      mirror.open(true);
      mirrors.add(mirror);
    }
    return mirrors;
  }

  private static List<String> json(List<ProfileRow> rows) {
    return rows.stream().map(ProfileRow::toJsonWithStatus).toList();
  }

  private static String call(FootfallServer server, String path, String body) throws Exception {
    HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(server.url() + path));
    if (!body.isEmpty()) {
      request.POST(BodyPublishers.ofString(body.replace('\'', '"')));
    }
    return HttpClient.newHttpClient()
        .send(request.version(HttpClient.Version.HTTP_1_1).build(), BodyHandlers.ofString())
        .body();
  }
}
