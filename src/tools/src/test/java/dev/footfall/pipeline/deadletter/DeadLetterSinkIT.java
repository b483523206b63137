package dev.footfall.pipeline.deadletter;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.config.Settings;
import dev.footfall.event.Position;
import dev.footfall.event.RawRecord;
import dev.footfall.event.Reason;
import dev.footfall.event.Rejection;
import dev.footfall.local.LocalCluster;
import dev.footfall.local.Service;
import dev.footfall.pipeline.source.SourceRecord;
import dev.footfall.pipeline.topic.RecordHeaders;
import dev.footfall.pipeline.topic.TopicScan;
import dev.footfall.pipeline.wire.WireType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs the sink in a small job of its own, against real size limits of a topic and a producer. */
@Timeout(60)
class DeadLetterSinkIT {
  private final String topic = LocalCluster.uniqueName("letters");
  private final Settings settings = LocalCluster.settings(Service.KAFKA);

  @ParameterizedTest
  @CsvSource({"20000, 1048576", "2000, 1048576", "1048576, 20000"})
  void anOversizedDeadLetterIsTruncatedAndMarked(int topicLimit, int producerLimit)
      throws Exception {
    List<Integer> sizes = new ArrayList<>(Collections.nCopies(200, 100));
    sizes.set(3, 900_000);
    sizes.set(4, 3_000_000);

    Map<Long, ConsumerRecord<byte[], byte[]>> deadLetters =
        writeAndReadBack(topicLimit, producerLimit, sizes);

    assertThat(deadLetters).hasSize(sizes.size());
    deadLetters.forEach(
        (offset, deadLetter) -> {
          int size = sizes.get(offset.intValue());
          boolean small = size == 100;
          assertThat(deadLetter.value())
              .hasSizeGreaterThanOrEqualTo(100)
              .isEqualTo(Arrays.copyOf(noise(size), deadLetter.value().length));
          assertThat(RecordHeaders.text(deadLetter.headers(), DeadLetterSink.CUT_FROM))
              .isEqualTo(small ? null : Integer.toString(size));
          assertThat(StoredDeadLetter.read(deadLetter, "main", false).orElseThrow().resendable())
              .isEqualTo(small);
        });
  }

  @ParameterizedTest
  @CsvSource({"100, 1048576", "1048576, 100"})
  void aLimitThatNoDeadLetterFitsDoesNotFailTheJob(int topicLimit, int producerLimit)
      throws Exception {
    assertThat(writeAndReadBack(topicLimit, producerLimit, List.of(10, 5_000))).isEmpty();
  }

  private Map<Long, ConsumerRecord<byte[], byte[]>> writeAndReadBack(
      int topicLimit, int producerLimit, List<Integer> sizes) throws Exception {
    try (Admin admin = Admin.create(settings.kafka())) {
      NewTopic limited =
          new NewTopic(topic, 1, (short) 1)
              .configs(Map.of("max.message.bytes", Integer.toString(topicLimit)));
      admin.createTopics(List.of(limited)).all().get();
    }
    StreamExecutionEnvironment flink = StreamExecutionEnvironment.createLocalEnvironment(1);
    flink.getConfig().enableObjectReuse();
    flink
        .fromSequence(0, sizes.size() - 1)
        .map(
            offset -> deadLetter(offset, sizes.get(offset.intValue())),
            WireType.chained(DeadLetter.class))
        .sinkTo(
            DeadLetterSink.create(
                settings.with(Map.of("kafka.max.request.size", Integer.toString(producerLimit))),
                List.of(topic),
                "main"));
    flink.execute();

    Map<Long, ConsumerRecord<byte[], byte[]>> deadLetters = new TreeMap<>();
    TopicScan.forEach(
        topic,
        settings,
        record ->
            deadLetters.put(
                StoredDeadLetter.read(record, "main", false).orElseThrow().position().offset(),
                record));
    return deadLetters;
  }

  private static DeadLetter deadLetter(long offset, int size) {
    return new DeadLetter(
        new SourceRecord.Received(
            0, new RawRecord(noise(size), null, null, null), new Position(0, offset), 0),
        new Rejection(Reason.MALFORMED, "not JSON"),
        ResendHistory.parse(offset + ":a"));
  }

  /** Returns random bytes, which do not compress. */
  private static byte[] noise(int size) {
    byte[] bytes = new byte[size];
    new Random(size).nextBytes(bytes);
    return bytes;
  }
}
