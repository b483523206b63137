package dev.footfall.pipeline.source;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import dev.footfall.config.Settings;
import dev.footfall.event.EventSettings;
import dev.footfall.event.Position;
import dev.footfall.pipeline.topic.RecordHeaders;
import dev.footfall.pipeline.topic.Topics;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.Subscription;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.apache.flink.connector.kafka.source.KafkaSourceBuilder;
import org.apache.flink.connector.kafka.source.KafkaSourceOptions;
import org.apache.flink.connector.kafka.source.enumerator.KafkaSourceEnumState;
import org.apache.flink.connector.kafka.source.enumerator.initializer.OffsetsInitializer;
import org.apache.flink.connector.kafka.source.reader.deserializer.KafkaRecordDeserializationSchema;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.util.Collector;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetResetStrategy;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.record.TimestampType;

/**
 * Wraps Flink's Kafka source, which reads the topics of all the event tables. Its readers also
 * announce their partitions ({@link AnnouncingReader}), and its state records which topic the
 * offsets belong to ({@link OriginSerializer}).
 */
public final class TopicSource
    implements Source<SourceRecord, KafkaPartitionSplit, KafkaSourceEnumState> {
  private static final long serialVersionUID = 1L;
  private static final long DISCOVERY_MILLIS = 10_000;

  /**
   * Starts each partition at its given offset, or at its earliest offset if none is given. Unless
   * {@code maySkipDeleted} is set, the consumer fails if retention later deletes unread records.
   *
   * <p>The readers look the earliest offsets up. The enumerator would fail on a topic of a pattern
   * that has just been created or deleted.
   */
  private record StartingOffsets(List<SourceStart> tables) implements OffsetsInitializer {
    @Override
    public Map<TopicPartition, Long> getPartitionOffsets(
        Collection<TopicPartition> partitions, PartitionOffsetsRetriever retriever) {
      return partitions.stream().collect(toMap(partition -> partition, this::startOf));
    }

    private long startOf(TopicPartition partition) {
      return tables.stream()
          .flatMap(
              table ->
                  table
                      .topic(partition.topic())
                      .map(topic -> table.offsets().get(topic.inLog(partition.partition())))
                      .stream())
          .findFirst()
          .orElse(KafkaPartitionSplit.EARLIEST_OFFSET);
    }

    @Override
    public OffsetResetStrategy getAutoOffsetResetStrategy() {
      return tables.stream().allMatch(SourceStart::maySkipDeleted)
          ? OffsetResetStrategy.EARLIEST
          : OffsetResetStrategy.NONE;
    }
  }

  private record RecordDeserializer(Function<String, TopicRoutes.Route> routes)
      implements KafkaRecordDeserializationSchema<SourceRecord> {
    @Override
    public void deserialize(ConsumerRecord<byte[], byte[]> record, Collector<SourceRecord> out) {
      TopicRoutes.Route route = routes.apply(record.topic());
      boolean hasAppendTime = record.timestampType() == TimestampType.LOG_APPEND_TIME;
      out.collect(
          new SourceRecord.Received(
              route.table(),
              RecordHeaders.read(record),
              new Position(route.topic().inLog(record.partition()), record.offset()),
              hasAppendTime ? record.timestamp() : System.currentTimeMillis(),
              hasAppendTime
                  ? SourceRecord.Received.NO_PRODUCER_TIMESTAMP
                  : Math.max(0, record.timestamp())));
    }

    @Override
    public TypeInformation<SourceRecord> getProducedType() {
      return SourceRecord.TYPE;
    }
  }

  private final Settings settings;

  private final String group;
  private final boolean bounded;
  private final List<SourceStart> tables;
  private final List<GatedReader.Role> roles;

  /**
   * Creates a source. A bounded source stops at the end offsets that the topic has when the job
   * starts.
   */
  public TopicSource(
      Settings settings,
      String group,
      boolean bounded,
      List<SourceStart> tables,
      List<EventTable> definitions) {
    roles = definitions.stream().map(table -> GatedReader.Role.of(table, definitions)).toList();
    this.settings = settings;

    this.group = group;
    this.bounded = bounded;
    this.tables = tables;
  }

  /** Builds Flink's source wherever it is needed, because its properties hold resolved secrets. */
  private KafkaSource<SourceRecord> kafka(Function<String, TopicRoutes.Route> routes) {
    Properties properties = consumerProperties(settings);
    properties.putIfAbsent(ConsumerConfig.GROUP_ID_CONFIG, group);
    properties.putIfAbsent(
        KafkaSourceOptions.PARTITION_DISCOVERY_INTERVAL_MS.key(), Long.toString(discoveryMillis()));
    KafkaSourceBuilder<SourceRecord> builder =
        KafkaSource.<SourceRecord>builder()
            .setProperties(properties)
            .setStartingOffsets(new StartingOffsets(tables))
            .setDeserializer(new RecordDeserializer(routes));
    List<Subscription> subscriptions = tables.stream().map(SourceStart::subscription).toList();
    if (subscriptions.stream().anyMatch(Subscription::isPattern)) {
      builder.setTopicPattern(
          Pattern.compile(subscriptions.stream().map(Subscription::regex).collect(joining("|"))));
    } else {
      builder.setTopics(subscriptions.stream().flatMap(each -> each.names().stream()).toList());
    }
    return (bounded ? builder.setBounded(OffsetsInitializer.latest()) : builder).build();
  }

  /**
   * A joined table's new partition must be found within the margin, or events would miss its
   * versions.
   */
  private long discoveryMillis() {
    long margin = settings.get(EventSettings.JOIN_MARGIN).toMillis();
    return roles.contains(GatedReader.Role.VERSIONS)
        ? Math.max(1_000, Math.min(DISCOVERY_MILLIS, margin / 2))
        : DISCOVERY_MILLIS;
  }

  private KafkaSource<SourceRecord> forEnumerator() {
    return kafka(
        topic -> {
          throw new IllegalStateException("An enumerator reads no records");
        });
  }

  static Properties consumerProperties(Settings settings) {
    Properties properties = settings.kafka();
    properties.putIfAbsent(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed");
    properties.putIfAbsent(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, "false");
    return properties;
  }

  @Override
  public Boundedness getBoundedness() {
    return bounded ? Boundedness.BOUNDED : Boundedness.CONTINUOUS_UNBOUNDED;
  }

  @Override
  public SourceReader<SourceRecord, KafkaPartitionSplit> createReader(SourceReaderContext context)
      throws Exception {
    Topics topics = new Topics(settings);
    TopicRoutes routes = new TopicRoutes(topics, tables);
    SourceReader<SourceRecord, KafkaPartitionSplit> reader =
        kafka(routes::of).createReader(context);
    if (roles.contains(GatedReader.Role.VERSIONS)) {
      reader =
          new GatedReader(
              reader,
              topic -> roles.get(routes.of(topic).table()),
              bounded,
              settings.get(EventSettings.JOIN_MARGIN).toMillis(),
              bounded ? 0 : joinedPartitions(routes));
    }
    return new AnnouncingReader(reader, new TopicGuard(topics, tables, routes), routes);
  }

  private int joinedPartitions(TopicRoutes routes) {
    return IntStream.range(0, roles.size())
        .filter(table -> roles.get(table) == GatedReader.Role.VERSIONS)
        .map(table -> routes.topicsOf(table).latestOffsets().size())
        .sum();
  }

  @Override
  public SplitEnumerator<KafkaPartitionSplit, KafkaSourceEnumState> createEnumerator(
      SplitEnumeratorContext<KafkaPartitionSplit> context) {
    return forEnumerator().createEnumerator(context);
  }

  @Override
  public SplitEnumerator<KafkaPartitionSplit, KafkaSourceEnumState> restoreEnumerator(
      SplitEnumeratorContext<KafkaPartitionSplit> context, KafkaSourceEnumState checkpoint)
      throws IOException {
    return forEnumerator().restoreEnumerator(context, checkpoint);
  }

  @Override
  public SimpleVersionedSerializer<KafkaPartitionSplit> getSplitSerializer() {
    return OriginSerializer.ofSplits(tables);
  }

  @Override
  public SimpleVersionedSerializer<KafkaSourceEnumState> getEnumeratorCheckpointSerializer() {
    return OriginSerializer.ofEnumerator(tables);
  }
}
