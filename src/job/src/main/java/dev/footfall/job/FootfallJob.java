package dev.footfall.job;

import dev.footfall.cluster.JobConfiguration;
import dev.footfall.cluster.Savepoint;
import dev.footfall.config.Settings;
import dev.footfall.feature.Definitions;
import dev.footfall.feature.View;
import dev.footfall.pipeline.FeatureGraph;
import dev.footfall.pipeline.deadletter.DeadLetterSink;
import dev.footfall.pipeline.runtime.JobRole;
import dev.footfall.pipeline.runtime.JoinStages;
import dev.footfall.pipeline.runtime.RunMode;
import dev.footfall.pipeline.runtime.StartPosition;
import dev.footfall.pipeline.sink.EventSink;
import dev.footfall.pipeline.sink.JoinedSink;
import dev.footfall.pipeline.sink.ProfileSink;
import dev.footfall.pipeline.source.SourceRecord;
import dev.footfall.pipeline.source.TopicSource;
import dev.footfall.pipeline.topic.Topics;
import dev.footfall.sql.DefinitionCompiler;
import dev.footfall.startup.Preparation;
import dev.footfall.store.Store;
import dev.footfall.store.meta.StoredPipeline;
import dev.footfall.writer.EventWriter;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.GlobalConfiguration;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;

/**
 * The entry point of a pipeline's Flink job. It connects the Kafka source to a {@link
 * FeatureGraph}, and the graph's outputs to the sinks for dead letters, events and views.
 */
public final class FootfallJob {
  private FootfallJob() {}

  /** Returns the name of a pipeline's Flink job, which is also the name of its consumer group. */
  public static String name(String pipeline) {
    return "footfall-" + pipeline;
  }

  /** The entry point for {@code flink run}. It returns once the job is submitted. */
  public static void main(String[] arguments) throws Exception {
    if (RecoveredJob.exists()) {
      return;
    }
    JobArguments given = JobArguments.parse(arguments);
    Definitions file = DefinitionCompiler.compile(given.sql());
    file.warnings().forEach(System.err::println);
    StreamExecutionEnvironment environment = StreamExecutionEnvironment.getExecutionEnvironment();
    environment.configure(
        given.flinkOptions(
            environment.getConfiguration().toMap(),
            GlobalConfiguration.loadConfiguration().toMap()));
    if (environment
        .getConfiguration()
        .getOptional(CheckpointingOptions.CHECKPOINTS_DIRECTORY)
        .isEmpty()) {
      System.err.println(
          "Warning: set execution.checkpointing.dir, or checkpoints stay in the JobManager's memory.");
    }
    Settings settings = given.settings();
    try (Store store = Store.open(settings)) {
      Definitions definitions =
          new Preparation(store, given.options())
              .checkMirror(file)
              .prepare(
                  file,
                  environment
                      .getConfiguration()
                      .getOptional(StateRecoveryOptions.SAVEPOINT_PATH)
                      .flatMap(from -> savepointAt(from, store, file.pipeline())));
      build(environment, definitions, settings, RunMode.STREAMING);
      StreamGraph graph = environment.getStreamGraph();
      graph.setJobName(name(definitions.pipeline()));
      JobID id = environment.executeAsync(graph).getJobID();
      store
          .catalog()
          .recordJob(definitions.pipeline(), JobConfiguration.storedJob(id, environment));
    }
  }

  /**
   * Adds the job's graph to the environment. The definitions must be those that {@link Preparation}
   * has returned.
   */
  public static void build(
      StreamExecutionEnvironment environment,
      Definitions prepared,
      Settings settings,
      RunMode mode) {
    JobConfiguration.apply(environment, mode);
    Definitions definitions = prepared.forTasks();
    String pipeline = definitions.pipeline();
    Optional<String> host = hostOf(pipeline, settings);
    JobRole role = host.map(JobRole::guestOf).orElse(JobRole.STANDALONE);
    StartPosition start =
        host.map(name -> StartPosition.latestOf(name, settings, definitions.tables()))
            .orElseGet(() -> StartPosition.recorded(definitions, settings));
    // A consumer group in the settings belongs to the host, so a guest uses a group of its own.
    Settings sourceSettings =
        host.isEmpty() ? settings : settings.with(Map.of("kafka.group.id", name(pipeline)));
    FeatureGraph graph =
        new FeatureGraph(
            source(environment, definitions, sourceSettings, mode, role, start),
            definitions,
            settings,
            mode,
            role,
            start);
    if (role.emitsEvents()) {
      graph
          .deadLetters()
          .sinkTo(
              DeadLetterSink.create(
                  settings,
                  definitions.tables().stream().map(Topics::deadLetters).toList(),
                  pipeline))
          .name("Dead letters")
          .uid("dead-letters");
      List<EventWriter.Target> targets =
          IntStream.range(0, definitions.tables().size())
              .mapToObj(
                  i ->
                      new EventWriter.Target(
                          definitions.tables().get(i),
                          start.table(i).history().current().orElseThrow()))
              .toList();
      new EventSink(settings, targets).attach(graph.events(), "Events", "events");
      if (JoinStages.count(definitions) > 0) {
        new JoinedSink(settings, targets).attach(graph.joinedInFills(), "Joined", "joined");
      }
    }
    for (View view : definitions.views()) {
      new ProfileSink(settings, pipeline, view.schema())
          .attach(graph.profiles(view), view.name(), "profiles-" + view.name());
    }
  }

  /** Adds the source that reads the event tables' topics. */
  public static DataStream<SourceRecord> source(
      StreamExecutionEnvironment environment,
      Definitions definitions,
      Settings settings,
      RunMode mode,
      JobRole role,
      StartPosition start) {
    TopicSource source =
        new TopicSource(
            settings,
            name(definitions.pipeline()),
            mode.bounded(),
            start.forSource(definitions, role),
            definitions.tables());
    return environment.fromSource(
        source,
        WatermarkStrategy.noWatermarks(),
        String.join(", ", definitions.manifest().topics()),
        SourceRecord.TYPE);
  }

  /**
   * Reads the savepoint. If only the cluster can read it, this assumes that it has the installed
   * definitions, and the job checks the real ones when it restores.
   */
  private static Optional<Savepoint> savepointAt(String from, Store store, String pipeline) {
    try {
      return Optional.of(Savepoint.read(from));
    } catch (IOException unreadable) {
      return store.catalog().manifest(pipeline).map(last -> new Savepoint(from, last, 0, null));
    }
  }

  private static Optional<String> hostOf(String pipeline, Settings settings) {
    try (Store store = Store.open(settings)) {
      return store
          .catalog()
          .pipeline(pipeline)
          .map(StoredPipeline::guest)
          .map(StoredPipeline.Guest::host);
    }
  }
}
