package dev.footfall.pipeline.topic;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.footfall.config.Settings;
import dev.footfall.event.RawRecord;
import dev.footfall.event.Tables;
import dev.footfall.local.LocalCluster;
import dev.footfall.local.Service;
import dev.footfall.schema.EventTable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.junit.jupiter.api.Test;

class PublisherIT {
  private final Settings settings =
      LocalCluster.settings(Service.KAFKA).with(Map.of("kafka.max.request.size", "20000"));
  private final EventTable table =
      Tables.of(LocalCluster.uniqueName("events"), EventTable.Format.CSV, Map.of());

  @Test
  void keepsAUsersOrderAndMarksWhatKafkaRefuses() {
    List<RawRecord> small = IntStream.range(0, 500).mapToObj(i -> row("f:" + i, "")).toList();
    try (Topics topics = new Topics(settings);
        Publisher publisher = new Publisher(table, settings, getClass().getClassLoader())) {
      topics.ensure(table);
      assertThat(topics.holdsRecords(table.topic())).isFalse();
      publisher.send(row("big:1", "," + "x".repeat(30_000)));
      assertThat(publisher.publish(small.iterator(), sent -> {})).isEqualTo(500);
      assertThat(topics.holdsRecords(table.topic())).isTrue();

      List<RawRecord> read =
          consume(
              topics.latestOffsets(table.topic()).keySet().stream()
                  .map(partition -> new TopicPartition(table.topic(), partition))
                  .toList(),
              501);
      assertThat(read.stream().filter(record -> record.fault() == null).map(RawRecord::origin))
          .isEqualTo(small.stream().map(RawRecord::origin).toList());
      assertThat(read)
          .filteredOn(record -> "big:1".equals(record.origin()))
          .singleElement()
          .satisfies(record -> assertThat(record.fault()).startsWith("too_large"));
    }
  }

  private static RawRecord row(String origin, String more) {
    return new RawRecord(("u1,pv,1710028740" + more).getBytes(UTF_8), origin, null);
  }

  private List<RawRecord> consume(List<TopicPartition> partitions, int count) {
    List<RawRecord> read = new ArrayList<>();
    try (var consumer =
        new KafkaConsumer<>(
            settings.kafka(), new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
      consumer.assign(partitions);
      consumer.seekToBeginning(partitions);
      await()
          .atMost(Duration.ofMinutes(1))
          .pollInSameThread()
          .until(
              () -> {
                consumer.poll(Duration.ofMillis(200)).forEach(r -> read.add(RecordHeaders.read(r)));
                return read.size() >= count;
              });
    }
    return read;
  }
}
