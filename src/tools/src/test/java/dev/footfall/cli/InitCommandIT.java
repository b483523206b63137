package dev.footfall.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.config.Settings;
import dev.footfall.local.CommandResult;
import dev.footfall.local.LocalCluster;
import dev.footfall.local.Service;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConsumerGroupListing;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;

class InitCommandIT {
  private final Settings settings = LocalCluster.settings(Service.KAFKA);
  private final String topic = LocalCluster.uniqueName("clicks");

  @Test
  void samplesATopicAndCreatesNothing() throws Exception {
    try (Admin admin = Admin.create(settings.kafka());
        KafkaProducer<String, String> producer =
            new KafkaProducer<>(settings.kafka(), new StringSerializer(), new StringSerializer())) {
      assertThat(init(topic + "_missing").err()).contains("does not exist, or has no records");

      admin.createTopics(List.of(new NewTopic(topic, 2, (short) 1))).all().get();
      for (int partition = 0; partition < 2; partition++) {
        String event = "{\"visitor\": {\"id\": %d}, \"ts\": 1710064800}".formatted(partition);
        producer.send(new ProducerRecord<>(topic, partition, "key", event)).get();
        producer.send(new ProducerRecord<>(topic, partition, "key", null)).get();
      }
      CommandResult result = init(topic);

      assertThat(result.status()).as(result.err()).isZero();
      assertThat(result.out())
          .contains("'topic' = '" + topic + "'", "'fields.user_id' = 'visitor.id'");
      assertThat(result.err()).contains("accepts 2 of 2");
      assertThat(admin.listTopics().names().get())
          .filteredOn(name -> name.contains(topic))
          .containsExactly(topic);
      assertThat(admin.listConsumerGroups().all().get())
          .extracting(ConsumerGroupListing::groupId)
          .doesNotContain(topic + "_group");
    }
  }

  private CommandResult init(String name) {
    return LocalCluster.run(
        settings.with(Map.of("kafka.group.id", topic + "_group")),
        "init",
        "--topic=" + name,
        "--output=-");
  }
}
