package dev.footfall.job;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.footfall.cluster.ClusterJob;
import dev.footfall.cluster.FlinkCluster;
import dev.footfall.config.Settings;
import dev.footfall.local.Installation;
import dev.footfall.local.JavaProcess;
import dev.footfall.local.LocalCluster;
import dev.footfall.local.Service;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Restores each savepoint in savepoints/ with Flink's own command line, at another parallelism. */
@Tag("slow")
class SavedFormatsIT {
  private static final Path SAMPLES = Installation.find().root().resolve("savepoints");
  private static final String SECRET = "not-for-any-log";

  static Stream<Path> savepoints() throws IOException {
    return Files.list(SAMPLES)
        .filter(folder -> folder.getFileName().toString().startsWith("format-"));
  }

  @ParameterizedTest
  @MethodSource("savepoints")
  void itsStateIsRestoredByPlainFlinkRun(Path savepoint, @TempDir Path folder) throws Exception {
    // Kafka ignores the password on a plain connection.
    Settings settings =
        LocalCluster.settings(Service.values())
            .with(Map.of("footfall.topic.partitions", "1", "kafka.ssl.key.password", SECRET));
    Path sql = SAMPLES.resolve("sample.sql");
    String text = Files.readString(sql);
    deleteTopic(settings);
    // These records occupy the offsets that the savepoint has already read, so they must not count.
    Path read =
        Files.writeString(
            folder.resolve("read.csv"),
            "1,eve,buy,2020-01-01,hat,9\n"
                .repeat(Files.readAllLines(SAMPLES.resolve("sample.csv")).size()));
    Path fresh =
        Files.writeString(folder.resolve("fresh.csv"), "9,ann,buy,2024-03-04 10:00,cap,1.25\n");
    for (Path input : List.of(read, fresh)) {
      assertThat(LocalCluster.run(settings, "send", "--sql=" + sql, "--input=" + input).status())
          .isZero();
    }
    assertThat(LocalCluster.run(settings, "plan", "--sql=" + sql, "--from=" + savepoint).out())
        .contains("kept")
        .doesNotContain("changed");
    Path moved =
        Files.writeString(folder.resolve("moved.sql"), text.replace("Asia/Shanghai", "UTC"));
    assertThat(flinkRun(settings, savepoint, moved, folder)).contains("The time zone changes");

    String output = flinkRun(settings, savepoint, sql, folder);

    try (FlinkCluster flink = new FlinkCluster(settings)) {
      ClusterJob job = flink.find("footfall-sample").orElseThrow(() -> new AssertionError(output));
      try {
        assertThat(job.parallelism()).isEqualTo(3);
        await().atMost(Duration.ofSeconds(90)).untilAsserted(() -> assertSampleValues(settings));
        assertThat(output + whatFlinkShows(flink, job))
            .contains("footfall-sample")
            .doesNotContain(SECRET);
      } finally {
        job.cancel();
      }
    }
  }

  private static void assertSampleValues(Settings settings) {
    assertThat(rows(settings, "user_profile"))
        .containsExactlyInAnyOrder(
            "{'user_id':'ann','stat:events':4,'stat:spend':13.75,'stat:products':3,'stat:last_two':['cap','hat'],'stat:sessions':3,'stat:median_price':5.0",
            "{'user_id':'bob','stat:events':2,'stat:spend':null,'stat:products':1,'stat:last_two':['hat','hat'],'stat:sessions':1,'stat:median_price':5.0");
    assertThat(rows(settings, "user_product"))
        .contains(
            "{'user_id':'ann','product_id':'hat','stat:n':2",
            "{'user_id':'bob','product_id':'hat','stat:n':2")
        .hasSize(4);
  }

  private static List<String> rows(Settings settings, String view) {
    return LocalCluster.run(settings, "export", view).lines().stream()
        .map(row -> row.replaceAll(",\"meta:.*", "").replace('"', '\''))
        .toList();
  }

  private static void deleteTopic(Settings settings) throws Exception {
    try (Admin admin = Admin.create(settings.kafka())) {
      if (admin.listTopics().names().get().contains("sample")) {
        admin.deleteTopics(List.of("sample")).all().get();
      }
    }
  }

  private static String flinkRun(Settings settings, Path savepoint, Path sql, Path folder)
      throws Exception {
    Path config = folder.resolve("footfall.yaml");
    new ObjectMapper().writeValue(config.toFile(), settings.asMap());
    Files.writeString(
        folder.resolve("config.yaml"),
        "rest.address: 127.0.0.1\nrest.port: "
            + settings.asMap().get("rest.port")
            + "\nexecution.target: remote\n");
    ProcessBuilder flink =
        JavaProcess.of(
            LocalCluster.flinkClassPath(),
            "org.apache.flink.client.cli.CliFrontend",
            "run",
            "-d",
            "-p",
            "3",
            "-s",
            savepoint.toString(),
            Installation.find().jobJar().toString(),
            "--sql",
            sql.toString(),
            "--config",
            config.toString());
    flink.environment().put("FLINK_CONF_DIR", folder.toString());
    return JavaProcess.run(flink).out();
  }

  /** Returns Flink's logs, and the pages of its web UI that list options. */
  private static String whatFlinkShows(FlinkCluster flink, ClusterJob job) throws IOException {
    StringBuilder shown = new StringBuilder();
    for (String page :
        List.of(
            "/jobmanager/config",
            "/jobs/%s",
            "/jobs/%s/config",
            "/jobs/%s/plan",
            "/jobs/%s/jobmanager/config")) {
      try (InputStream in =
          URI.create(flink.url() + page.formatted(job.id())).toURL().openStream()) {
        shown.append(new String(in.readAllBytes(), UTF_8));
      }
    }
    for (String log : List.of("jobmanager.log", "taskmanager.log", "taskmanager.out")) {
      shown.append(Files.readString(LocalCluster.stack().home().resolve("logs").resolve(log)));
    }
    return shown.toString();
  }
}
