package dev.footfall.mirror.admin;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.footfall.client.FootfallClient;
import dev.footfall.config.Settings;
import dev.footfall.job.TestPipeline;
import dev.footfall.testing.TestRedis;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.awaitility.core.ThrowingRunnable;
import org.jspecify.annotations.Nullable;

/** A running pipeline whose mirrored views have the user in each place that a key can have it. */
final class MirroredShop implements AutoCloseable {
  private static final String VIEWS =
      """
      CREATE VIEW user_profile AS SELECT user_id, COUNT(*) AS visits FROM behavior GROUP BY user_id;
      CREATE VIEW pairs AS SELECT item, user_id, COUNT(*) AS visits FROM behavior GROUP BY item, user_id;
      CREATE VIEW hashed AS SELECT MD5(user_id) AS id, COUNT(*) AS visits FROM behavior GROUP BY MD5(user_id);
      CREATE VIEW items AS SELECT item, COUNT(*) AS visits FROM behavior GROUP BY item;
      """;

  final TestPipeline pipeline;
  private final List<TestRedis> nodes;
  private final Path folder;

  MirroredShop(Path folder, List<TestRedis> nodes, Map<String, String> mirror) throws Exception {
    this.folder = folder;
    this.nodes = nodes;
    Map<String, String> settings = new HashMap<>(mirror);
    settings.put("footfall.mirror.url", nodes.get(0).url());
    settings.put("footfall.mirror.views", "user_profile,pairs,hashed,items");
    settings.put("footfall.mirror.timeout", "10s");
    settings.put("footfall.client.timeout", "30s");
    settings.put("footfall.table.regions", "1");
    settings.put("execution.checkpointing.interval", "500 ms");
    settings.put("parallelism.default", "1");
    pipeline = new TestPipeline(folder, settings);
    pipeline.define("item STRING", VIEWS);
  }

  /** Starts the job, and waits until Redis serves one visit of each of the three users. */
  void start() {
    pipeline.run("run", "--sql=" + pipeline.sql, "--detach");
    visit("ann", "bob", "cid*");
    eventually(() -> assertThat(read("items", "hat", "visits")).isEqualTo(3L));
    awaitServing();
  }

  void visit(String... users) {
    String event = "{'user_id':'%s','event_type':'pv','event_time':'%s','item':'hat'}";
    pipeline.produce(
        0, Stream.of(users).map(it -> event.formatted(it, Instant.now())).toArray(String[]::new));
  }

  void awaitServing() {
    eventually(
        () ->
            assertThat(pipeline.run("mirror").lines())
                .hasSizeGreaterThanOrEqualTo(4)
                .allMatch(line -> line.endsWith(": serving")));
  }

  void importAges(String rows, String... options) throws Exception {
    Path file = Files.writeString(folder.resolve("ages.csv"), "user_id,age\n" + rows);
    Stream<String> command = Stream.of("import", "--input=" + file, "--type=age=BIGINT");
    pipeline.run(Stream.concat(command, Stream.of(options)).toArray(String[]::new));
  }

  FootfallClient connect() {
    return FootfallClient.connect(pipeline.settings.asMap());
  }

  @Nullable Object read(String view, String key, String feature) {
    try (FootfallClient client = connect()) {
      return client.profiles(view).get(key).get(feature);
    }
  }

  Settings withoutMirror() {
    Map<String, String> settings = new HashMap<>(pipeline.settings.asMap());
    settings.keySet().removeIf(key -> key.startsWith("footfall.mirror."));
    return new Settings(settings);
  }

  /** Returns the Redis keys of rows that contain this text, a character for each byte. */
  List<String> keysWith(String text) {
    List<String> keys = new ArrayList<>();
    for (TestRedis node : nodes) {
      node.call(redis -> redis.keys(new byte[] {'*'}))
          .forEach(key -> keys.add(new String(key, ISO_8859_1)));
    }
    return keys.stream().filter(key -> key.contains(text)).toList();
  }

  static void eventually(ThrowingRunnable assertion) {
    await().atMost(Duration.ofMinutes(2)).ignoreExceptions().untilAsserted(assertion);
  }

  @Override
  public void close() throws Exception {
    pipeline.close();
  }
}
