package dev.footfall.bench;

import dev.footfall.config.Settings;
import dev.footfall.feature.Definitions;
import dev.footfall.job.FootfallJob;
import dev.footfall.pipeline.FeatureGraph;
import dev.footfall.pipeline.runtime.JobRole;
import dev.footfall.pipeline.runtime.RunMode;
import dev.footfall.pipeline.runtime.StartPosition;
import dev.footfall.pipeline.source.SourceRecord;
import dev.footfall.schema.Profile;
import dev.footfall.store.Store;
import dev.footfall.store.hbase.StoreSettings;
import dev.footfall.store.profile.ProfileLookup;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.jspecify.annotations.Nullable;

/**
 * Runs the variants of Footfall's job as bounded jobs, as {@code run --input} does. Every run that
 * computes features is checked against {@link ExpectedValues}.
 */
final class FootfallVariants {
  static final RunMode BOUNDED = RunMode.untilCaughtUp(null);

  // The tasks can report through static fields, because they run in this process, one job at a
  // time.
  private static final Map<String, @Nullable Object[]> SAMPLE = new ConcurrentHashMap<>();
  private static final AtomicLong RECORDS_TO_MARK = new AtomicLong();
  private static final LongAdder ROWS = new LongAdder();
  private static volatile long markedAt;

  /**
   * A job's running time in seconds, split at the moment when it had read a given number of
   * records.
   */
  record Phases(double first, double second) {}

  private final BenchCluster flink;
  private final Servers servers;
  private long valuesChecked;

  FootfallVariants(BenchCluster flink, Servers servers) {
    this.flink = flink;
    this.servers = servers;
  }

  long valuesChecked() {
    return valuesChecked;
  }

  /** Returns how many profile rows the last compute-only run would have written to HBase. */
  long rowsEmitted() {
    return ROWS.sum();
  }

  BenchCluster.Finished decode(Feed feed) throws Exception {
    StreamExecutionEnvironment environment = flink.environment(BenchCluster.ROCKSDB, BOUNDED);
    source(environment, feed)
        .flatMap(new DecodeOnly(feed.definitions().events()), Types.STRING)
        .sinkTo(new DiscardingSink<>());
    return flink.run(environment);
  }

  BenchCluster.Finished compute(Feed feed) throws Exception {
    return compute(source(flink.environment(BenchCluster.ROCKSDB, BOUNDED), feed), feed);
  }

  Phases computeInPhases(Feed feed, long firstRecords) throws Exception {
    RECORDS_TO_MARK.set(firstRecords);
    DataStream<SourceRecord> source =
        source(flink.environment(BenchCluster.ROCKSDB, BOUNDED), feed)
            .filter(FootfallVariants::mark);
    BenchCluster.Finished finished = compute(source, feed);
    double second = (finished.endedAt() - markedAt) / 1e9;
    return new Phases(finished.seconds() - second, second);
  }

  BenchCluster.Finished endToEnd(Feed feed, boolean packed) throws Exception {
    Settings settings =
        servers
            .freshTables(feed.definitions())
            .with(Map.of(StoreSettings.PACK_EVENTS.key(), Boolean.toString(packed)));
    StreamExecutionEnvironment environment = flink.environment(BenchCluster.ROCKSDB, BOUNDED);
    FootfallJob.build(environment, feed.definitions(), settings, BOUNDED);
    BenchCluster.Finished finished = flink.run(environment);
    try (Store store = Store.open(settings)) {
      ProfileLookup profiles = store.profiles(feed.definitions().views().get(0).schema());
      valuesChecked +=
          feed.expected()
              .check(
                  user ->
                      profiles
                          .get(List.of(List.of(user)))
                          .get(0)
                          .map(Profile::values)
                          .orElse(null));
      feed.expected().checkStored(store.events());
    }
    servers.dropTables();
    return finished;
  }

  private BenchCluster.Finished compute(DataStream<SourceRecord> source, Feed feed)
      throws Exception {
    SAMPLE.clear();
    ROWS.reset();
    Definitions definitions = feed.definitions();
    new FeatureGraph(
            source,
            definitions,
            servers.settings(),
            BOUNDED,
            JobRole.NO_TABLES,
            StartPosition.BEGINNING)
        .profiles(definitions.views().get(0))
        .filter(FootfallVariants::keepIfSampled)
        .sinkTo(new DiscardingSink<>());
    BenchCluster.Finished finished = flink.run(source.getExecutionEnvironment());
    valuesChecked += feed.expected().check(SAMPLE::get);
    return finished;
  }

  private DataStream<SourceRecord> source(StreamExecutionEnvironment environment, Feed feed) {
    return FootfallJob.source(
        environment,
        feed.definitions(),
        servers.settings(),
        BOUNDED,
        JobRole.NO_TABLES,
        StartPosition.BEGINNING);
  }

  private static boolean keepIfSampled(Profile profile) {
    ROWS.increment();
    if (ExpectedValues.isSampled(profile.key().get(0))) {
      SAMPLE.put(profile.key().get(0), profile.values());
    }
    return false;
  }

  private static boolean mark(SourceRecord unused) {
    if (RECORDS_TO_MARK.get() > 0 && RECORDS_TO_MARK.decrementAndGet() == 0) {
      markedAt = System.nanoTime();
    }
    return true;
  }
}
