package dev.footfall.doctor;

import dev.footfall.FootfallException;
import dev.footfall.config.Settings;
import dev.footfall.event.AnonymousUser;
import dev.footfall.event.EventRow;
import dev.footfall.format.EventDecoder;
import dev.footfall.pipeline.topic.RecordHeaders;
import dev.footfall.pipeline.topic.TableTopics;
import dev.footfall.pipeline.topic.TopicScan;
import dev.footfall.pipeline.topic.Topics;
import dev.footfall.schema.EventTable;
import dev.footfall.store.meta.Heartbeat;
import dev.footfall.store.meta.History;
import dev.footfall.store.meta.NumberedTopic;
import dev.footfall.value.ValueJson;
import dev.footfall.value.ValueType;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;

/**
 * Checks that the Kafka brokers answer, that a pipeline's topic is configured safely, and that no
 * single user dominates the topic's newest records.
 */
record KafkaChecks(Settings settings, Report report) {
  private static final int TIMEOUT_MILLIS = 5_000;
  private static final int RECORDS_SAMPLED = 50_000;
  private static final int USERS_LISTED = 3;
  private static final double HEAVY_SHARE = 0.2;
  private static final int MIN_HEAVY_EVENTS = 1_000;

  void brokers() throws InterruptedException {
    String address = ZooKeeperCheck.require(settings.asMap(), "kafka.bootstrap.servers");
    Admin admin = Admin.create(settings.kafka());
    try {
      report.ok(
          "Kafka at %s; brokers: %d"
              .formatted(
                  address,
                  admin
                      .describeCluster(new DescribeClusterOptions().timeoutMs(TIMEOUT_MILLIS))
                      .nodes()
                      .get()
                      .size()));
    } catch (ExecutionException e) {
      throw new FootfallException(
          "Kafka at %s does not answer (%s). Check that it runs, kafka.bootstrap.servers, and its advertised listeners."
              .formatted(address, e.getCause()));
    } finally {
      admin.close(Duration.ZERO);
    }
  }

  void table(EventTable table, History history, List<Heartbeat> heartbeats)
      throws InterruptedException, ExecutionException {
    try (Topics topics = new Topics(settings)) {
      List<NumberedTopic> found = TableTopics.of(topics, table, history).topics();
      if (table.subscription().isPattern() && found.isEmpty()) {
        report.warning("No topic matches " + table.topic() + " yet.");
      }
      for (String name : topics.named(table.subscription())) {
        NumberedTopic topic =
            found.stream()
                .filter(each -> each.name().equals(name))
                .findFirst()
                .orElse(new NumberedTopic("", 0, name, ""));
        topic(
            topic,
            table.keyed(),
            heartbeats.stream().filter(beat -> beat.topic().equals(table.topic())).toList());
        if (!table.keyed()) {
          heaviestUsers(table, name);
        }
      }
    }
  }

  private void topic(NumberedTopic numbered, boolean keyed, List<Heartbeat> heartbeats)
      throws InterruptedException, ExecutionException {
    String topic = numbered.name();
    try (Topics topics = new Topics(settings);
        Admin admin = Admin.create(settings.kafka())) {
      Map<Integer, Long> earliest = topics.earliestOffsets(topic);
      if (earliest.isEmpty()) {
        throw new FootfallException(
            "Its topic " + topic + " does not exist. `footfall run` creates it.");
      }
      report.ok("Its topic %s has %d partitions".formatted(topic, earliest.size()));
      if (heartbeats.stream()
          .anyMatch(
              heartbeat ->
                  heartbeat.offset() >= 0
                      && heartbeat.offset()
                          < earliest.getOrDefault(numbered.inKafka(heartbeat.partition()), 0L))) {
        report.failure(
            "Kafka has deleted records that the job had not read. Raise retention.ms, and continue with `footfall run --accept-loss`.");
      }
      ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
      Config config =
          Objects.requireNonNull(
              admin.describeConfigs(List.of(resource)).all().get().get(resource));
      String cleanup = config.get(TopicConfig.CLEANUP_POLICY_CONFIG).value();
      if (keyed && cleanup.contains(TopicConfig.CLEANUP_POLICY_DELETE)) {
        report.advice(
            "Kafka deletes this topic's old records, so a new namespace would need a dump of the table. With cleanup.policy=compact, the topic keeps every current row.");
      } else if (!keyed && cleanup.contains(TopicConfig.CLEANUP_POLICY_COMPACT)) {
        report.failure(
            "The topic is compacted, so a replay loses all but each key's last event. Set cleanup.policy=delete.");
      }
      if (!config.get(TopicConfig.MESSAGE_TIMESTAMP_TYPE_CONFIG).value().equals("LogAppendTime")) {
        report.warning(
            "For records that wait in the topic, --as-known must take their producers' word for when they arrived. Set the topic's message.timestamp.type=LogAppendTime.");
      }
    }
  }

  private void heaviestUsers(EventTable table, String topic) {
    ClassLoader userCode = Thread.currentThread().getContextClassLoader();
    EventDecoder decoder = new EventDecoder(table, settings, userCode);
    Map<String, Long> counts = new HashMap<>();
    TopicScan.newest(
        topic,
        settings,
        RECORDS_SAMPLED,
        record -> {
          for (EventRow event :
              decoder.decode(RecordHeaders.read(record), System.currentTimeMillis()).rows()) {
            if (!AnonymousUser.is(event.user())) {
              counts.merge(event.user(), 1L, Long::sum);
            }
          }
        });
    long total = counts.values().stream().mapToLong(Long::longValue).sum();
    List<Map.Entry<String, Long>> heaviest =
        counts.entrySet().stream()
            .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
            .limit(USERS_LISTED)
            .toList();
    if (!heaviest.isEmpty()) {
      String text =
          "The heaviest users of its newest %,d events: %s"
              .formatted(
                  total,
                  heaviest.stream()
                      .map(
                          user ->
                              "%s %.1f%%"
                                  .formatted(
                                      ValueJson.format(ValueType.STRING, user.getKey()),
                                      100.0 * user.getValue() / total))
                      .collect(Collectors.joining(", ")));
      if (heaviest.get(0).getValue() >= Math.max(MIN_HEAVY_EVENTS, HEAVY_SHARE * total)) {
        report.warning(
            text
                + ". One task and one region take all of a user's events; if it is a bot or a placeholder, filter it out upstream.");
      } else {
        report.ok(text);
      }
    }
  }
}
