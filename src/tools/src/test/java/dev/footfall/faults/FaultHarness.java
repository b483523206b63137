package dev.footfall.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.footfall.cluster.ClusterJob;
import dev.footfall.cluster.FlinkCluster;
import dev.footfall.job.FootfallJob;
import dev.footfall.job.TestPipeline;
import dev.footfall.pipeline.topic.Topics;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.awaitility.core.ConditionFactory;

/**
 * Runs a pipeline with the views of {@link ReferenceView} on the real servers, and checks its
 * tables against the events that were sent.
 */
final class FaultHarness implements AutoCloseable {
  /**
   * A checkpoint interval so long that the job takes checkpoints only when {@link #awaitCovered}
   * requests them.
   */
  static final String ON_REQUEST = "10000 d";

  final TestPipeline pipeline;
  final EventSender sender;
  final Admin kafka;

  /**
   * The number of the stream under which the events are stored. A recreated topic gets the next
   * number.
   */
  int stream = 1;

  private final FlinkCluster flink;
  private final AutoCloseable restore;
  private ClusterJob job;

  /** Defines the pipeline without starting it. {@code settings} alternates keys and values. */
  FaultHarness(Path folder, long seed, String... settings) throws Exception {
    this(new TestPipeline(folder, overrides(settings)), seed, ServerFaults::restore);
  }

  /** Uses other servers than the shared ones. {@code restore} undoes the test's faults. */
  FaultHarness(TestPipeline pipeline, long seed, AutoCloseable restore) throws Exception {
    this.pipeline = pipeline;
    this.restore = restore;
    pipeline.define(ReferenceView.COLUMNS, ReferenceView.SQL);
    sender = new EventSender(pipeline, seed);
    kafka = Admin.create(pipeline.settings.kafka());
    flink = new FlinkCluster(pipeline.settings);
  }

  static Map<String, String> overrides(String... settings) {
    Map<String, String> overrides =
        new HashMap<>(
            Map.of(
                "execution.checkpointing.interval", "1 s",
                "execution.checkpointing.min-pause", "500 ms",
                "restart-strategy.exponential-delay.max-backoff", "2 s",
                "kafka.partition.discovery.interval.ms", "1000"));
    for (int i = 0; i < settings.length; i += 2) {
      overrides.put(settings[i], settings[i + 1]);
    }
    return overrides;
  }

  static ConditionFactory waitFor(String what) {
    return await(what)
        .atMost(Duration.ofMinutes(6))
        .pollInterval(Duration.ofMillis(200))
        .pollInSameThread();
  }

  FaultHarness run(String... options) {
    pipeline.run(runCommand(options));
    return attach();
  }

  /** Finds the pipeline's job, which something else has started. */
  FaultHarness attach() {
    job = flink.find(FootfallJob.name(pipeline.name)).orElseThrow();
    return this;
  }

  String[] runCommand(String... options) {
    return Stream.concat(
            Stream.of("run", "--sql", pipeline.sql.toString(), "--detach"), Stream.of(options))
        .toArray(String[]::new);
  }

  /** Stops the job, and returns the path of its savepoint. */
  String stop(String... options) {
    return pipeline
        .run(Stream.concat(Stream.of("stop"), Stream.of(options)).toArray(String[]::new))
        .lines()
        .get(0);
  }

  ClusterJob job() {
    return job;
  }

  /** Calls Flink's REST API. The path is relative to the job's own path. */
  JsonNode rest(String path) throws IOException {
    try (InputStream body =
        URI.create(flink.url() + "/jobs/" + job.id() + path).toURL().openStream()) {
      return TestPipeline.json(new String(body.readAllBytes(), UTF_8));
    }
  }

  long checkpoints(String state) throws IOException {
    return rest("/checkpoints").get("counts").get(state).asLong();
  }

  /**
   * Sends a marker event to each partition, and waits until a completed checkpoint covers the
   * markers and everything before them.
   */
  void awaitCovered() throws Exception {
    int partitions =
        kafka
            .describeTopics(List.of(pipeline.name))
            .allTopicNames()
            .get()
            .get(pipeline.name)
            .partitions()
            .size();
    for (int partition = 0; partition < partitions; partition++) {
      sender.send(sender.event("marker" + partition, partition));
    }
    sender.flush();
    Map<TopicPartition, Long> ends = new HashMap<>();
    try (Topics topics = new Topics(pipeline.settings)) {
      topics
          .latestOffsets(pipeline.name)
          .forEach((partition, end) -> ends.put(new TopicPartition(pipeline.name, partition), end));
    }
    waitFor("a checkpoint that covers " + ends)
        .failFast(
            () ->
                assertThat(job.status().isGloballyTerminalState())
                    .as(() -> job.lastFailure().orElse(""))
                    .isFalse())
        .until(
            () -> {
              if (ON_REQUEST.equals(
                  pipeline.settings.asMap().get("execution.checkpointing.interval"))) {
                job.awaitCheckpoint();
              }
              return covers(ends);
            });
  }

  /**
   * Stops the traffic, compares every cell of every table, and returns the number of cells. A
   * completed checkpoint must mean that all events are written, so the comparison is not retried.
   * Only the expiry of old events from windows is waited for.
   */
  long assertExact() throws Exception {
    List<SentEvent> before = sender.events();
    awaitCovered();
    List<SentEvent> events = sender.events();
    try (Connection hbase = pipeline.hbase()) {
      TableComparison all =
          new TableComparison(pipeline, hbase, events).profiles(Long.MIN_VALUE).events(stream);
      assertThat(all.differences.stream().limit(10))
          .as("%d differences", all.differences.size())
          .isEmpty();
      assertDecayedTo(before.stream().mapToLong(SentEvent::time).max().orElse(0));
      return all.cells;
    }
  }

  /**
   * Waits until every profile is correct at {@code instant}, or at its own as-of time if that is
   * later.
   */
  void assertDecayedTo(long instant) throws Exception {
    List<SentEvent> events = sender.events();
    try (Connection hbase = pipeline.hbase()) {
      waitFor("decay")
          .atMost(Duration.ofMinutes(1))
          .untilAsserted(
              () ->
                  assertThat(
                          new TableComparison(pipeline, hbase, events)
                              .profiles(instant).differences.stream().limit(10))
                      .isEmpty());
    }
  }

  /** Returns a BIGINT cell of a user's row, or -1 if the cell is missing. */
  long cell(Connection hbase, String user, String qualifier) throws IOException {
    try (Table table = hbase.getTable(pipeline.table("user_profile"))) {
      Result row = table.get(new Get(Bytes.toBytes(TableComparison.salt(user) + "-" + user)));
      byte[] cell = row.getValue(Bytes.toBytes("cf"), Bytes.toBytes(qualifier));
      return cell == null ? -1 : Bytes.toLong(cell);
    }
  }

  void awaitCell(String user, String qualifier, long value) throws IOException {
    try (Connection hbase = pipeline.hbase()) {
      waitFor(user + " " + qualifier)
          .pollInterval(Duration.ofMillis(20))
          .until(() -> cell(hbase, user, qualifier), found -> found == value);
    }
  }

  /** How many records the last completed checkpoint covers. */
  long covered() throws Exception {
    return committed().values().stream().mapToLong(OffsetAndMetadata::offset).sum();
  }

  /**
   * Returns the offsets that the job has committed to Kafka, which it does whenever a checkpoint
   * completes.
   */
  private Map<TopicPartition, OffsetAndMetadata> committed() throws Exception {
    return kafka
        .listConsumerGroupOffsets(FootfallJob.name(pipeline.name))
        .partitionsToOffsetAndMetadata()
        .get();
  }

  private boolean covers(Map<TopicPartition, Long> ends) throws Exception {
    Map<TopicPartition, OffsetAndMetadata> committed = committed();
    return ends.entrySet().stream()
        .allMatch(
            end ->
                committed.get(end.getKey()) != null
                    && committed.get(end.getKey()).offset() >= end.getValue());
  }

  @Override
  public void close() throws Exception {
    try (flink;
        kafka;
        sender) {
      restore.close();
      pipeline.close();
    }
  }
}
