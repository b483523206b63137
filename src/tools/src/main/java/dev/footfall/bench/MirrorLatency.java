package dev.footfall.bench;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.footfall.FootfallException;
import dev.footfall.client.FootfallClient;
import dev.footfall.client.ProfileRow;
import dev.footfall.client.Profiles;
import dev.footfall.config.Settings;
import dev.footfall.feast.FeastNames;
import dev.footfall.schema.ViewSchema;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Jedis;

/**
 * Times reads of random profiles from the mirror, beside other ways of reading them. Every value of
 * every answer is checked, outside its time.
 */
final class MirrorLatency {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final ViewSchema view;

  /** These have no prefix, as Feast needs and as the users of the client write them. */
  private final List<String> features;

  private final SampleProfiles profiles;
  private final MirrorBenchmark.Sizes sizes;
  private final BenchReport report;
  private final SplittableRandom random = new SplittableRandom(6);

  MirrorLatency(
      ViewSchema view, SampleProfiles profiles, MirrorBenchmark.Sizes sizes, BenchReport report) {
    this.view = view;
    this.profiles = profiles;
    this.sizes = sizes;
    this.report = report;
    features = new FeastNames(view.name(), view.features()).all();
  }

  /** Compares the Java client on the mirror with Jedis alone, and with the client on HBase. */
  void compareClients(Settings settings, Jedis jedis, WatchedMirror mirror) throws IOException {
    try (FootfallClient mirrored = FootfallClient.connect(settings.asMap());
        FootfallClient plain = FootfallClient.connect(Benchmark.withoutMirror(settings).asMap())) {
      for (int rows : List.of(1, sizes.batch())) {
        Turns.Way ours = client(mirrored.profiles(), rows);
        Turns.Way bare = bare(jedis, mirror, rows);
        // The first reads connect, and the slow way's turns would leave the others few calls.
        Turns.time(warmUp(), ours, bare);
        long before = mirrored.mirrorReads().fellBack();
        List<Samples> millis =
            Turns.time(sizes.reads(), ours, bare, client(plain.profiles(), rows));
        requireNoFallback(mirrored.mirrorReads().fellBack() - before);
        String name = "mirror_" + rows;
        report.delays(name + "_client", millis.get(0));
        report.delays(name + "_bare", millis.get(1));
        report.delays(name + "_hbase", millis.get(2));
        ratios(name + "_client_vs_bare", millis.get(0), millis.get(1));
        ratios(name + "_hbase_vs_client", millis.get(2), millis.get(0));
      }
    }
  }

  /** Sends Feast's request to Footfall's server, and to Feast's if there is one. */
  void compareServers(String url, @Nullable String feastUrl) throws IOException {
    for (int rows : List.of(1, sizes.batch())) {
      Turns.Way ours = http(url, rows);
      Turns.time(warmUp(), ours);
      long before = fallbacksOf(url);
      List<Samples> millis =
          feastUrl == null
              ? Turns.time(sizes.reads(), ours)
              : Turns.time(sizes.reads(), ours, http(feastUrl, rows));
      requireNoFallback(fallbacksOf(url) - before);
      String name = "mirror_" + rows;
      report.delays(name + "_http", millis.get(0));
      if (feastUrl != null) {
        report.delays(name + "_feast", millis.get(1));
        ratios(name + "_feast_vs_http", millis.get(1), millis.get(0));
      }
    }
  }

  private Duration warmUp() {
    return sizes.reads().dividedBy(4);
  }

  private Turns.Way client(Profiles client, int rows) {
    return () -> {
      int[] numbers = choose(rows);
      List<String> users = users(numbers);
      List<@Nullable Object[]> values = new ArrayList<>(rows);
      users.forEach(user -> values.add(new @Nullable Object[features.size()]));
      return () -> {
        List<ProfileRow> found =
            rows == 1 ? List.of(client.get(users.get(0))) : client.getAll(users);
        for (int row = 0; row < rows; row++) {
          @Nullable Object[] read = values.get(row);
          for (int i = 0; i < features.size(); i++) {
            read[i] = found.get(row).get(features.get(i));
          }
        }
        return () -> check("The client", numbers, row -> values.get(row), value -> value);
      };
    };
  }

  /** Its keys are built before its time starts, and its strings are decoded after that ends. */
  private Turns.Way bare(Jedis jedis, WatchedMirror mirror, int rows) {
    return () -> {
      int[] numbers = choose(rows);
      byte[][] keys = users(numbers).stream().map(mirror::key).toArray(byte[][]::new);
      return () -> {
        List<byte[]> found =
            rows == 1 ? Collections.singletonList(jedis.get(keys[0])) : jedis.mget(keys);
        return () -> check("Redis", numbers, row -> mirror.decode(found.get(row)), value -> value);
      };
    };
  }

  private Turns.Way http(String url, int rows) {
    return () -> {
      int[] numbers = choose(rows);
      ObjectNode request = JSON.createObjectNode();
      ArrayNode wanted = request.putArray("features");
      features.forEach(feature -> wanted.add(view.name() + ":" + feature));
      users(numbers)
          .forEach(request.putObject("entities").putArray(view.keys().get(0).name())::add);
      String body = request.toString();
      return () -> {
        String answer = ReadBenchmark.fetch(url + "/get-online-features", body);
        return () -> check(url, numbers, rowsOf(JSON.readTree(answer)), FeastServer::carried);
      };
    };
  }

  /** Feast gives the columns in an order of its own. */
  private IntFunction<@Nullable Object @Nullable []> rowsOf(JsonNode answer) {
    List<String> names = new ArrayList<>();
    answer.at("/metadata/feature_names").forEach(name -> names.add(name.asText()));
    List<JsonNode> columns =
        features.stream()
            .map(name -> answer.required("results").required(names.indexOf(name)).path("values"))
            .toList();
    return row -> columns.stream().map(column -> number(column.required(row))).toArray();
  }

  private static @Nullable Object number(JsonNode value) {
    if (value.isNull()) {
      return null;
    }
    return value.isIntegralNumber() ? (Object) value.longValue() : (Object) value.asDouble();
  }

  private void check(
      String source,
      int[] numbers,
      IntFunction<@Nullable Object @Nullable []> rows,
      UnaryOperator<@Nullable Object> carried) {
    for (int row = 0; row < numbers.length; row++) {
      @Nullable Object[] expected = profiles.profile(numbers[row]).values();
      Arrays.setAll(expected, i -> carried.apply(expected[i]));
      @Nullable Object[] actual = rows.apply(row);
      if (!Arrays.equals(expected, actual)) {
        throw new FootfallException(
            "%s gave wrong values for user %s: %s, not %s"
                .formatted(
                    source,
                    SampleProfiles.user(numbers[row]),
                    Arrays.toString(actual),
                    Arrays.toString(expected)));
      }
    }
    report.checked(numbers.length * features.size());
  }

  /** The keys differ, because Feast would read a repeated one only once. */
  private int[] choose(int rows) {
    return random.ints(0, profiles.count()).distinct().limit(rows).toArray();
  }

  private static List<String> users(int[] numbers) {
    return IntStream.of(numbers).mapToObj(SampleProfiles::user).toList();
  }

  private void ratios(String name, Samples variant, Samples baseline) {
    report.ratio(name + "_p50", variant.median() / baseline.median());
    report.ratio(name + "_p99", variant.percentile(0.99) / baseline.percentile(0.99));
  }

  private static long fallbacksOf(String url) throws IOException {
    return ReadBenchmark.fetch(url + "/metrics", null)
        .lines()
        .filter(line -> line.startsWith("footfall_http_mirror_fallback_rows_total"))
        .map(line -> (long) Double.parseDouble(line.substring(line.lastIndexOf(' '))))
        .reduce(Long::sum)
        .orElseThrow();
  }

  private static void requireNoFallback(long rows) {
    if (rows > 0) {
      throw new FootfallException(
          "%,d rows that were timed came from HBase instead of the mirror. Run the benchmark on a quiet machine."
              .formatted(rows));
    }
  }
}
