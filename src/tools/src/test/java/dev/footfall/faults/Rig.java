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

/** A pipeline of {@link Answer}'s views on the real servers, with the means to judge its tables. */
final class Rig implements AutoCloseable {
  /** An interval with which the job makes checkpoints in {@link #awaitCovered} alone. */
  static final String ON_REQUEST = "10000 d";

  final TestPipeline pipeline;
  final Ledger ledger;
  final Admin kafka;

  /** The number of the stream that has the events. A topic that is made anew gets the next. */
  int stream = 1;

  private final FlinkCluster flink;
  private ClusterJob job;

  /** Takes settings as keys and values in turn. */
  Rig(Path folder, long seed, String... settings) throws Exception {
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
    pipeline = new TestPipeline(folder, overrides);
    pipeline.define(Answer.COLUMNS, Answer.SQL);
    ledger = new Ledger(pipeline, seed);
    kafka = Admin.create(pipeline.settings.kafka());
    flink = new FlinkCluster(pipeline.settings);
  }

  static ConditionFactory patiently(String what) {
    return await(what)
        .atMost(Duration.ofMinutes(6))
        .pollInterval(Duration.ofMillis(200))
        .pollInSameThread();
  }

  Rig run(String... options) {
    pipeline.run(runCommand(options));
    job = flink.find(FootfallJob.name(pipeline.name)).orElseThrow();
    return this;
  }

  String[] runCommand(String... options) {
    return Stream.concat(
            Stream.of("run", "--sql", pipeline.sql.toString(), "--detach"), Stream.of(options))
        .toArray(String[]::new);
  }

  /** Returns the savepoint. */
  String stop(String... options) {
    return pipeline
        .run(Stream.concat(Stream.of("stop"), Stream.of(options)).toArray(String[]::new))
        .lines()
        .get(0);
  }

  ClusterJob job() {
    return job;
  }

  /** A part of Flink's REST API, under the job's path. */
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
   * Waits until a completed checkpoint covers a new event, and all before it, in each partition.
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
      ledger.send(ledger.event("marker" + partition, partition));
    }
    ledger.flush();
    Map<TopicPartition, Long> ends = new HashMap<>();
    try (Topics topics = new Topics(pipeline.settings)) {
      topics
          .latestOffsets(pipeline.name)
          .forEach((partition, end) -> ends.put(new TopicPartition(pipeline.name, partition), end));
    }
    patiently("a checkpoint that covers " + ends)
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
   * Stops the traffic and compares every cell of every table. The checkpoint must mean that all is
   * written, so only decay is waited for. Returns the number of cells.
   */
  long assertExact() throws Exception {
    List<Sent> before = ledger.events();
    awaitCovered();
    List<Sent> events = ledger.events();
    try (Connection hbase = pipeline.hbase()) {
      Comparison all =
          new Comparison(pipeline, hbase, events).profiles(Long.MIN_VALUE).events(stream);
      assertThat(all.differences.stream().limit(10))
          .as("%d differences", all.differences.size())
          .isEmpty();
      assertDecayedTo(before.stream().mapToLong(Sent::time).max().orElse(0));
      return all.cells;
    }
  }

  /** Waits until every profile is right at the instant, or at its own if that is later. */
  void assertDecayedTo(long instant) throws Exception {
    List<Sent> events = ledger.events();
    try (Connection hbase = pipeline.hbase()) {
      patiently("decay")
          .atMost(Duration.ofMinutes(1))
          .untilAsserted(
              () ->
                  assertThat(
                          new Comparison(pipeline, hbase, events)
                              .profiles(instant).differences.stream().limit(10))
                      .isEmpty());
    }
  }

  /** A BIGINT cell of a user's row, or -1. */
  long cell(Connection hbase, String user, String qualifier) throws IOException {
    try (Table table = hbase.getTable(pipeline.table("user_profile"))) {
      Result row = table.get(new Get(Bytes.toBytes(Comparison.salt(user) + "-" + user)));
      byte[] cell = row.getValue(Bytes.toBytes("cf"), Bytes.toBytes(qualifier));
      return cell == null ? -1 : Bytes.toLong(cell);
    }
  }

  void awaitCell(String user, String qualifier, long value) throws IOException {
    try (Connection hbase = pipeline.hbase()) {
      patiently(user + " " + qualifier)
          .pollInterval(Duration.ofMillis(20))
          .until(() -> cell(hbase, user, qualifier), found -> found == value);
    }
  }

  /** How many records the last completed checkpoint covers. */
  long covered() throws Exception {
    return committed().values().stream().mapToLong(OffsetAndMetadata::offset).sum();
  }

  /** The job commits its offsets to Kafka as each checkpoint completes. */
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
        ledger) {
      Servers.restore();
      pipeline.close();
    }
  }
}
