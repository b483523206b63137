package dev.footfall.deploy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.footfall.cluster.EmbeddedFlink;
import dev.footfall.deploy.RecordingReporter.Series;
import dev.footfall.feature.Definitions;
import dev.footfall.job.FootfallJob;
import dev.footfall.job.TestPipeline;
import dev.footfall.local.Installation;
import dev.footfall.pipeline.runtime.RunMode;
import dev.footfall.sql.DefinitionCompiler;
import dev.footfall.startup.Preparation;
import dev.footfall.startup.StartOptions;
import dev.footfall.store.Store;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/**
 * Checks that the alert rules, the dashboard and the deployment guide match the metrics that a
 * running job reports.
 */
class MonitoringIT {
  private static final List<String> FILES =
      List.of(
          "deploy/prometheus/alerts.yaml",
          "deploy/prometheus/mirror-alerts.yaml",
          "deploy/grafana/dashboard.json");
  private static final Duration TIMEOUT = Duration.ofSeconds(60);
  private static final String FOOTFALL_PREFIX = "flink_taskmanager_job_task_operator_footfall_";

  private static final Pattern SELECTOR = Pattern.compile("\\b(flink_\\w+)(\\{[^}]*}|)");
  private static final Pattern MATCHER = Pattern.compile("(\\w+)(=|!=|=~|!~)\"([^\"]*)\"");
  private static final Pattern NAMED_LABELS =
      Pattern.compile("(?:\\b(?:by|on|ignoring) \\(|\\{\\{(?: \\$labels\\.)?)(\\w+(?:, \\w+)*)");
  private static final Pattern GUIDE_ROW =
      Pattern.compile("(?m)^\\| `(\\w+)` \\| (?:Counter|Gauge|Histogram) ");

  private static String jobName;

  @BeforeAll
  static void runAJob(@TempDir Path folder) throws Exception {
    // A mirror has all its metrics even if Redis never answers.
    try (ServerSocket silent = new ServerSocket(0, 0, InetAddress.getByName("127.0.0.1"));
        TestPipeline pipeline =
            new TestPipeline(
                folder,
                Map.of(
                    "footfall.mirror.url",
                    "redis://127.0.0.1:" + silent.getLocalPort(),
                    "footfall.mirror.views",
                    "visits"))) {
      pipeline.define(
          "event_id STRING",
          """
          CREATE TABLE people (id STRING, age INT, PRIMARY KEY (id) NOT ENFORCED)
          WITH ('connector' = 'footfall', 'topic' = '%s-people', 'format' = 'json');
          CREATE VIEW visits AS SELECT user_id, COUNT(*) AS ever, MAX(age) AS age FROM behavior
          LEFT JOIN people FOR SYSTEM_TIME AS OF behavior.event_time ON id = user_id GROUP BY user_id;
          """
              .formatted(pipeline.name));
      jobName = FootfallJob.name(pipeline.name);
      JobClient job = start(pipeline, folder.resolve("checkpoints"));
      try {
        pipeline.produce(
            0, "not JSON", "{'user_id':'ann','event_type':'pv','event_time':'2024-03-01'}");
        await().atMost(TIMEOUT).until(() -> !pipeline.deadLetters().isEmpty());
        // By the time that a profile is written, every operator has registered its metrics.
        await().atMost(TIMEOUT).until(() -> pipeline.export("visits").containsKey("ann"));
      } finally {
        job.cancel().get();
        job.getJobExecutionResult().exceptionally(cancelled -> null).get();
      }
    }
  }

  @ParameterizedTest
  @FieldSource("FILES")
  void everySelectorFindsASeries(String file) throws IOException {
    assertThat(SELECTOR.matcher(read(file)).results())
        .isNotEmpty()
        .filteredOn(selector -> RecordingReporter.SERIES.stream().noneMatch(selectedBy(selector)))
        .map(MatchResult::group)
        .isEmpty();
  }

  @ParameterizedTest
  @FieldSource("FILES")
  void everyLabelThatGroupsOrNamesSeriesExists(String file) throws IOException {
    assertThat(NAMED_LABELS.matcher(read(file)).results())
        .flatMap(labels -> List.of(labels.group(1).split(", ")))
        .isNotEmpty()
        .isSubsetOf(
            RecordingReporter.SERIES.stream()
                .flatMap(series -> series.labels().keySet().stream())
                .distinct()
                .toList());
  }

  @Test
  void theGuideListsEveryFootfallMetric() throws IOException {
    Stream<String> emitted =
        RecordingReporter.SERIES.stream()
            .map(Series::name)
            .filter(name -> name.startsWith(FOOTFALL_PREFIX))
            .map(name -> name.substring(FOOTFALL_PREFIX.length()).replaceFirst("_count$", ""));

    assertThat(GUIDE_ROW.matcher(read("docs/guides/deploy.md")).results().map(row -> row.group(1)))
        .containsExactlyInAnyOrderElementsOf(emitted.distinct().toList());
  }

  private static JobClient start(TestPipeline pipeline, Path checkpoints) throws Exception {
    Configuration options = EmbeddedFlink.options(pipeline.settings);
    options.setString("metrics.reporter.test.factory.class", RecordingReporter.class.getName());
    options.setString("execution.checkpointing.dir", checkpoints.toUri().toString());
    StreamExecutionEnvironment environment =
        StreamExecutionEnvironment.createLocalEnvironment(1, options);
    Definitions definitions = DefinitionCompiler.compile(pipeline.sql);
    try (Store store = Store.open(pipeline.settings)) {
      new Preparation(store, StartOptions.DEFAULT).prepare(definitions, Optional.empty());
    }
    FootfallJob.build(environment, definitions, pipeline.settings, RunMode.STREAMING);
    return environment.executeAsync(jobName);
  }

  private static Predicate<Series> selectedBy(MatchResult selector) {
    return series ->
        series.name().equals(selector.group(1))
            && MATCHER.matcher(selector.group(2)).results().allMatch(each -> holds(each, series));
  }

  private static boolean holds(MatchResult matcher, Series series) {
    String actual = series.labels().get(matcher.group(1));
    String operator = matcher.group(2);
    String wanted = matcher.group(3).replace("$job", RecordingReporter.sanitize(jobName));
    return actual != null
        && actual.matches(operator.endsWith("~") ? wanted : Pattern.quote(wanted))
            == operator.startsWith("=");
  }

  /** A file's text, with the quotes inside JSON strings unescaped. */
  private static String read(String file) throws IOException {
    return Files.readString(Installation.find().root().resolve(file)).replace("\\\"", "\"");
  }
}
