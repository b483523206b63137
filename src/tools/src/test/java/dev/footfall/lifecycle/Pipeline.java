package dev.footfall.lifecycle;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.footfall.cluster.ClusterJob;
import dev.footfall.cluster.FlinkCluster;
import dev.footfall.job.FootfallJob;
import dev.footfall.job.TestPipeline;
import dev.footfall.local.CommandResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * A pipeline whose definitions a test edits through the fields of this class, with methods for the
 * commands that a user would run. Each command first writes the definitions file from the fields.
 */
final class Pipeline {
  /** The columns besides {@code event_type} and {@code event_time}. */
  String columns = "user_id STRING, amount INT";

  String features = "COUNT(*) AS n";
  String view = "user_profile";
  String otherViews = "";
  String zone = "UTC";
  Topic topic;
  final Map<String, String> options = new TreeMap<>(Map.of("format", "json"));
  final TestPipeline commands;

  private final FlinkCluster flink;
  private Optional<ClusterJob> job = Optional.empty();

  Pipeline(TestPipeline commands, FlinkCluster flink, Topic topic) {
    this.commands = commands;
    this.flink = flink;
    this.topic = topic;
  }

  /** Runs a command with {@code --sql}, and returns its result even if it fails. */
  CommandResult attempt(String command, String... flags) throws Exception {
    if (command.equals("run") && !isRunning()) {
      topic.deleteOffsets(jobName());
    }
    List<String> line = new ArrayList<>(List.of(command, "--sql=" + write()));
    line.addAll(List.of(flags));
    CommandResult result = commands.attempt(line.toArray(String[]::new));
    job = flink.find(jobName());
    return result;
  }

  /** Runs a command that must succeed. */
  CommandResult run(String command, String... flags) throws Exception {
    CommandResult result = attempt(command, flags);
    assertThat(result.status()).as("%s %s: %s", command, List.of(flags), result.err()).isZero();
    return result;
  }

  /** Runs a command that must refuse, and returns its message. */
  String refusal(String command, String... flags) throws Exception {
    CommandResult result = attempt(command, flags);
    assertThat(isRefusal(result))
        .as("%s %s refuses, but gave %s", command, List.of(flags), result)
        .isTrue();
    return result.err();
  }

  /** Whether a command refused with a message, as opposed to succeeding or crashing. */
  static boolean isRefusal(CommandResult result) {
    return result.status() == 1
        && !result.err().isBlank()
        && !result.err().matches("(?s).*(\tat |job failed|Exception).*");
  }

  void start(String... flags) throws Exception {
    run("run", Stream.concat(Stream.of("--detach"), Stream.of(flags)).toArray(String[]::new));
  }

  /** Sends the records, starts the job, and waits until they are stored in HBase. */
  void startWith(String... records) throws Exception {
    topic.send(records);
    start();
    catchUp();
  }

  void upgrade() throws Exception {
    run("upgrade", "--wait");
  }

  /** Adds the feature {@code total}, which is filled from the stored events. */
  void addTotal() throws Exception {
    features += ", SUM(amount) AS total";
    upgrade();
  }

  void stop() throws Exception {
    run("stop");
  }

  /** Publishes the lines as an input file, and runs a bounded job until it has read them. */
  void load(String... lines) throws Exception {
    run("run", input(lines));
  }

  boolean isRunning() {
    return flink.find(jobName()).isPresent();
  }

  void awaitCheckpoints(int count) {
    for (int i = 0; i < count; i++) {
      job.orElseThrow().awaitCheckpoint();
    }
  }

  void awaitEnd() {
    Waits.upTo(60, "the end of the job").until(() -> !isRunning());
  }

  /**
   * Waits until the job has committed the topic's end offsets. The job commits offsets after a
   * checkpoint, so HBase then has all earlier records.
   */
  void catchUp() {
    Waits.upTo(120, "the job at the end of " + topic.name)
        .until(
            () -> {
              assertThat(isRunning())
                  .as(
                      () ->
                          "the job runs; its last failure: " + job.flatMap(ClusterJob::lastFailure))
                  .isTrue();
              return topic.isReadBy(jobName());
            });
  }

  /** Waits for the job to catch up, and for the user's row to have these {@link Rows#cells}. */
  void expect(String user, String... cells) {
    catchUp();
    awaitRow(user, cells);
  }

  void awaitRow(String user, String... cells) {
    Waits.upTo(30, "the row of " + user).untilAsserted(() -> assertThat(row(user)).contains(cells));
  }

  List<String> row(String user) {
    return Rows.cells(get(user));
  }

  /** The qualifiers that the user's row lists under {@code meta:complete_from}. */
  List<String> incomplete(String user) {
    return TestPipeline.json(get(user)).path("meta:complete_from").properties().stream()
        .map(Map.Entry::getKey)
        .toList();
  }

  List<JsonNode> events(String user) {
    return commands.run("events", user, "--json").lines().stream().map(TestPipeline::json).toList();
  }

  /** Returns what {@code plan} reports for each feature, in the form {@code stat:n kept}. */
  List<String> plan() throws Exception {
    return run("plan", "--json").lines().stream()
        .map(TestPipeline::json)
        .map(change -> change.get("qualifier").asText() + " " + change.get("change").asText())
        .toList();
  }

  /** Runs {@code training-set} for labels written as {@code user,as_of}. */
  CommandResult train(List<String> labels, String... flags) throws Exception {
    Path file = file(".csv", Stream.concat(Stream.of("user_id,as_of"), labels.stream()));
    Files.deleteIfExists(trainingSet());
    return attempt(
        "training-set",
        Stream.concat(
                Stream.of("--view=" + view, "--labels=" + file, "--output=" + trainingSet()),
                Stream.of(flags))
            .toArray(String[]::new));
  }

  /** Runs {@code training-set}, which must succeed, and returns the lines of its output. */
  List<String> trainingRows(List<String> labels, String... flags) throws Exception {
    CommandResult result = train(labels, flags);
    assertThat(result.status()).as("training-set: %s", result.err()).isZero();
    return Files.readAllLines(trainingSet());
  }

  /** Returns the user's features from a training set with one label at the current time. */
  List<String> trainingRow(String user) throws Exception {
    return Rows.cells(trainingRows(List.of(user + "," + System.currentTimeMillis())).get(0));
  }

  /**
   * Writes a file of events, and returns the flag that names it. Single quotes in the lines become
   * double quotes.
   */
  String input(String... lines) throws IOException {
    return "--input="
        + file(
            options.get("format").equals("csv") ? ".csv" : ".jsonl",
            Stream.of(lines).map(line -> line.replace('\'', '"')));
  }

  /** Writes the definitions file. */
  Path write() throws IOException {
    String with =
        options.entrySet().stream()
            .map(option -> "'%s' = '%s'".formatted(option.getKey(), option.getValue()))
            .collect(joining(", "));
    return Files.writeString(
        commands.sql,
        """
        SET 'pipeline.name' = '%s';
        SET 'table.local-time-zone' = '%s';
        CREATE TABLE behavior (event_type STRING, event_time TIMESTAMP_LTZ(3), %s)
        WITH ('connector' = 'footfall', 'topic' = '%s', %s);
        CREATE VIEW %s AS SELECT user_id, %s FROM behavior GROUP BY user_id;
        %s
        """
            .formatted(commands.name, zone, columns, topic.name, with, view, features, otherViews));
  }

  private String get(String user) {
    return commands.run("get", user, "--view=" + view, "--json").lines().stream()
        .findFirst()
        .orElse("{}");
  }

  private String jobName() {
    return FootfallJob.name(commands.name);
  }

  private Path trainingSet() {
    return commands.sql.resolveSibling(commands.name + "-training.jsonl");
  }

  private Path file(String suffix, Stream<String> lines) throws IOException {
    return Files.write(
        Files.createTempFile(commands.sql.getParent(), "input", suffix), lines.toList());
  }
}
