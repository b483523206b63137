package dev.footfall.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.footfall.FootfallException;
import dev.footfall.client.FootfallClient;
import dev.footfall.client.Profiles;
import dev.footfall.config.Settings;
import dev.footfall.event.RawRecord;
import dev.footfall.schema.ViewSchema;
import dev.footfall.server.FootfallServer;
import dev.footfall.store.Store;
import dev.footfall.store.hbase.StoreSettings;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URLConnection;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.AsyncTable;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.hadoop.hbase.util.MD5Hash;
import org.jspecify.annotations.Nullable;

/**
 * Measures the latency of reads while the job is writing. Each kind of read is made in three ways:
 * with HBase's own client, with Footfall's client, and over HTTP. Before that, it runs a {@link
 * BlockBenchmark}, which loads the profiles.
 */
final class ReadBenchmark {
  static final int BATCH = 500;

  /** What the JSON of a profile has only if its row is stored. */
  static final String STORED_ROW = "\"meta:as_of\":\"";

  private static final int EVENTS = 100;
  private static final int USERS_WITH_EVENTS = 1_000;
  private static final byte[] FAMILY = Bytes.toBytes("cf");

  /** One read of randomly chosen keys, which returns the number of rows that it got. */
  private interface Read {
    int rows() throws IOException;
  }

  private final BenchCluster flink;
  private final Servers servers;
  private final Scale scale;
  private final BenchReport report;
  private final SplittableRandom random = new SplittableRandom(3);

  ReadBenchmark(BenchCluster flink, Servers servers, Scale scale, BenchReport report) {
    this.flink = flink;
    this.servers = servers;
    this.scale = scale;
    this.report = report;
  }

  /** Returns the events that the job stores before anything is timed. */
  static Stream<RawRecord> history() {
    long now = System.currentTimeMillis();
    return IntStream.range(0, USERS_WITH_EVENTS * EVENTS)
        .mapToObj(i -> Workload.view("busy" + i % USERS_WITH_EVENTS, now - i, "1"));
  }

  void run() throws Exception {
    try (WritingJob job = new WritingJob(flink, servers, servers.feed(history()))) {
      Settings settings = job.settings();
      try (Store store = Store.open(settings)) {
        ViewSchema view = store.catalog().defaultView();
        new BlockBenchmark(store, view, new SampleProfiles(store, view, scale.profiles()))
            .run(Math.max(2, scale.rounds()), report);
      }
      try (LiveLoad unused = job.sendTraffic();
          FootfallClient client = FootfallClient.connect(settings.asMap());
          FootfallServer server = job.serve()) {
        compareAll(settings.get(StoreSettings.NAMESPACE), client, server.url());
      }
    }
  }

  private void compareAll(String namespace, FootfallClient client, String url) throws IOException {
    AsyncTable<?> table = servers.hbase().getTable(TableName.valueOf(namespace, "user_profile"));
    AsyncTable<?> events =
        servers.hbase().getTable(TableName.valueOf(namespace, "user_event_behavior"));
    Profiles profiles = client.profiles();
    compare(
        "profile",
        1,
        () -> table.get(get(user())).join().isEmpty() ? 0 : 1,
        () -> profiles.get(user()).asOf().isPresent() ? 1 : 0,
        () -> http(url + "/v1/profiles/" + user(), null, STORED_ROW));
    compare(
        "batch",
        BATCH,
        () ->
            (int)
                table.getAll(users().map(ReadBenchmark::get).toList()).join().stream()
                    .filter(row -> !row.isEmpty())
                    .count(),
        () ->
            (int)
                profiles.getAll(users().toList()).stream()
                    .filter(row -> row.asOf().isPresent())
                    .count(),
        () ->
            http(
                url + "/v1/profiles",
                users().collect(Collectors.joining("\",\"", "{\"keys\":[\"", "\"]}")),
                STORED_ROW));
    compare(
        "events",
        EVENTS,
        () -> events.scanAll(scan(busyUser())).join().size(),
        () -> client.events(busyUser()).page(EVENTS).items().size(),
        () -> http(url + "/v1/events/" + busyUser(), null, "\"meta:position\""));
  }

  /** Times the three ways of making one read, each of which chooses its own keys. */
  private void compare(String name, int rows, Read... reads) throws IOException {
    List<Samples> millis =
        Turns.time(
            scale.live(),
            Stream.of(reads).map(read -> way(name, rows, read)).toArray(Turns.Way[]::new));
    report.delays("read_" + name + "_raw", millis.get(0));
    report.delays("read_" + name + "_client", millis.get(1));
    report.delays("read_" + name + "_http", millis.get(2));
  }

  private static Turns.Way way(String name, int rows, Read read) {
    Turns.Call call =
        () -> {
          int found = read.rows();
          return () -> {
            if (found != rows) {
              throw new FootfallException("A read of " + name + " did not give " + rows + " rows.");
            }
          };
        };
    return () -> call;
  }

  private static int http(String url, @Nullable String body, String mark) throws IOException {
    return StringUtils.countMatches(fetch(url, body), mark);
  }

  /** Makes a GET, or a POST if there is a body, on a connection that is kept alive. */
  static String fetch(String url, @Nullable String body) throws IOException {
    URLConnection connection = URI.create(url).toURL().openConnection();
    if (body != null) {
      connection.setDoOutput(true);
      connection.setRequestProperty("Content-Type", "application/json");
      connection.getOutputStream().write(body.getBytes(UTF_8));
    }
    try (InputStream answer = connection.getInputStream()) {
      return new String(answer.readAllBytes(), UTF_8);
    }
  }

  private String user() {
    return SampleProfiles.user(random.nextInt(scale.profiles()));
  }

  private Stream<String> users() {
    return Stream.generate(this::user).limit(BATCH);
  }

  private String busyUser() {
    return "busy" + random.nextInt(USERS_WITH_EVENTS);
  }

  private static Get get(String user) {
    return new Get(Bytes.toBytes(salt(user) + "-" + user)).addFamily(FAMILY);
  }

  private static Scan scan(String user) {
    return new Scan()
        .setStartStopRowForPrefixScan(Bytes.toBytes(salt(user) + user + "\0\1"))
        .setLimit(EVENTS);
  }

  private static String salt(String user) {
    return MD5Hash.getMD5AsHex(Bytes.toBytes(user)).substring(0, 4);
  }
}
