package dev.footfall.bench;

import dev.footfall.config.Settings;
import dev.footfall.feature.Definitions;
import dev.footfall.job.FootfallJob;
import dev.footfall.pipeline.FeatureGraph;
import dev.footfall.pipeline.runtime.JobRole;
import dev.footfall.pipeline.runtime.PipelineSettings;
import dev.footfall.pipeline.runtime.RunMode;
import dev.footfall.pipeline.runtime.StartPosition;
import dev.footfall.pipeline.source.SourceRecord;
import dev.footfall.schema.Profile;
import dev.footfall.store.Store;
import dev.footfall.store.hbase.StoreSettings;
import dev.footfall.store.profile.ProfileLookup;
import java.util.List;
import java.util.Map;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.jspecify.annotations.Nullable;

/**
 * Runs the variants of Footfall's job as bounded jobs, as {@code run --input} does. Every run is
 * checked against {@link ExpectedValues}.
 */
record FootfallVariants(BenchCluster flink, Servers servers, BenchReport report) {
  static final RunMode BOUNDED = RunMode.untilCaughtUp(null);

  /**
   * By default a job that is behind puts off expiry and writes, which would leave a short replay
   * with almost no decay to do.
   */
  static final Map<String, String> NO_DELAY = Map.of(PipelineSettings.BACKLOG_DELAY.key(), "0s");

  /** Runs the job with no sink, and returns the seconds that it took. */
  double compute(Feed feed, int slots) throws Exception {
    StreamExecutionEnvironment environment = flink.environment(BenchCluster.ROCKSDB, BOUNDED);
    environment.setParallelism(slots);
    return compute(source(environment, feed, BOUNDED), feed);
  }

  double compute(DataStream<SourceRecord> source, Feed feed) throws Exception {
    addFeatures(source, feed, BOUNDED);
    double seconds = flink.run(source.getExecutionEnvironment());
    report.checked(feed.expected().check(EmittedRows::valuesOf));
    return seconds;
  }

  /** Runs the whole job into fresh tables, and returns the seconds that it took. */
  double endToEnd(Feed feed, boolean packed) throws Exception {
    Settings settings =
        servers
            .freshTables(feed.definitions())
            .with(Map.of(StoreSettings.PACK_EVENTS.key(), Boolean.toString(packed)));
    StreamExecutionEnvironment environment = flink.environment(BenchCluster.ROCKSDB, BOUNDED);
    FootfallJob.build(environment, feed.definitions(), settings, BOUNDED);
    double seconds = flink.run(environment);
    try (Store store = Store.open(settings)) {
      ProfileLookup profiles = store.profiles(feed.definitions().views().get(0).schema());
      report.checked(feed.expected().check(user -> storedValues(profiles, user)));
      feed.expected().checkStored(store.events());
    }
    servers.dropTables();
    return seconds;
  }

  static @Nullable Object @Nullable [] storedValues(ProfileLookup profiles, String user) {
    return profiles.get(List.of(List.of(user))).get(0).map(Profile::values).orElse(null);
  }

  DataStream<SourceRecord> source(StreamExecutionEnvironment environment, Feed feed, RunMode mode) {
    return FootfallJob.source(
        environment,
        feed.definitions(),
        servers.settings(),
        mode,
        JobRole.NO_TABLES,
        StartPosition.BEGINNING);
  }

  /** Adds the job's operators to the source. Their rows go to {@link EmittedRows}. */
  void addFeatures(DataStream<SourceRecord> source, Feed feed, RunMode mode) {
    EmittedRows.clear();
    Definitions definitions = feed.definitions();
    new FeatureGraph(
            source,
            definitions,
            servers.settings().with(NO_DELAY),
            mode,
            JobRole.NO_TABLES,
            StartPosition.BEGINNING)
        .profiles(definitions.views().get(0))
        .filter(profile -> EmittedRows.add(profile.key().get(0), profile::values))
        .sinkTo(new DiscardingSink<>());
  }
}
