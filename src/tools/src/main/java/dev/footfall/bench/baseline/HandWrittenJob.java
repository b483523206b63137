package dev.footfall.bench.baseline;

import dev.footfall.config.Settings;
import dev.footfall.feature.Definitions;
import dev.footfall.pipeline.wire.WireType;
import java.time.ZoneOffset;
import java.util.Properties;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.apache.flink.connector.kafka.source.KafkaSourceBuilder;
import org.apache.flink.connector.kafka.source.enumerator.initializer.OffsetsInitializer;
import org.apache.flink.connector.kafka.source.reader.deserializer.KafkaRecordDeserializationSchema;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.Collector;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * A Flink job that is written by hand for the benchmark's features. It parses in the source,
 * shuffles once by user, and keeps one value and one timer for each user.
 */
public final class HandWrittenJob {
  /** When a user's value is written to Flink's state. */
  public enum Mode {
    /** At each change. */
    WRITE_THROUGH,
    /** At each checkpoint. All users are held on the heap. */
    BUFFERED
  }

  /** A user's values, in the order and the Java types of the view's features. */
  @SuppressWarnings("ArrayRecordComponent")
  public record Row(String user, @Nullable Object[] values) {}

  private record Deserializer(boolean withDetails)
      implements KafkaRecordDeserializationSchema<ShopEvent> {
    @Override
    public void deserialize(ConsumerRecord<byte[], byte[]> record, Collector<ShopEvent> out) {
      ShopEvent event =
          withDetails
              ? EventParser.parseWithDetails(record)
              : EventParser.parse(record.value(), record.timestamp());
      if (event != null) {
        out.collect(event);
      }
    }

    @Override
    public TypeInformation<ShopEvent> getProducedType() {
      return ShopEvent.WIRE_TYPE;
    }
  }

  private HandWrittenJob() {}

  /**
   * Replays the topic to its end, and returns a row for each change. The rows can only be passed to
   * a chained operator.
   */
  public static DataStream<Row> rows(
      StreamExecutionEnvironment env, Settings settings, String topic, Mode mode) {
    return outputs(env, settings, topic, mode, true, false)
        .map(output -> row((Output.Change) output), WireType.chained(Row.class));
  }

  /**
   * Adds a job that writes profiles, events and the index to the tables that were prepared for the
   * definitions. A bounded job replays the topic to its end. Any other follows the wall clock.
   */
  public static void intoHbase(
      StreamExecutionEnvironment env,
      Settings settings,
      Definitions definitions,
      Mode mode,
      boolean bounded) {
    if (!definitions.zone().normalized().equals(ZoneOffset.UTC)) {
      throw new IllegalArgumentException(
          "The hand-written job works in UTC, not in " + definitions.zone());
    }
    outputs(env, settings, definitions.onlyTable().topic(), mode, bounded, true)
        .sinkTo(
            new TablesSink(
                settings,
                definitions.pipeline(),
                definitions.onlyTable(),
                definitions.views().get(0).schema()));
  }

  private static DataStream<Output> outputs(
      StreamExecutionEnvironment env,
      Settings settings,
      String topic,
      Mode mode,
      boolean bounded,
      boolean withDetails) {
    Properties properties = settings.kafka();
    properties.putIfAbsent(ConsumerConfig.GROUP_ID_CONFIG, "by-hand-" + topic);
    KafkaSourceBuilder<ShopEvent> source =
        KafkaSource.<ShopEvent>builder()
            .setProperties(properties)
            .setTopics(topic)
            .setStartingOffsets(OffsetsInitializer.earliest())
            .setDeserializer(new Deserializer(withDetails));
    WatermarkStrategy<ShopEvent> watermarks = WatermarkStrategy.noWatermarks();
    long end = UserBuckets.NEVER;
    if (bounded) {
      source.setBounded(OffsetsInitializer.latest());
      watermarks =
          WatermarkStrategy.<ShopEvent>forMonotonousTimestamps()
              .withTimestampAssigner((event, arrival) -> event.time());
      end = TopicEnd.of(settings, topic).clock();
    }
    return env.fromSource(source.build(), watermarks, topic)
        .keyBy(ShopEvent::user, Types.STRING)
        .transform("Buckets", WireType.chained(Output.class), BucketOperator.of(mode, end));
  }

  private static Row row(Output.Change change) {
    return new Row(change.user(), change.values());
  }
}
