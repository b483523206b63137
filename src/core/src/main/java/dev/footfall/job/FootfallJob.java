package dev.footfall.job;

import dev.footfall.FootfallException;
import dev.footfall.config.Settings;
import dev.footfall.feature.Definitions;
import dev.footfall.feature.View;
import dev.footfall.pipeline.FeatureGraph;
import dev.footfall.pipeline.RunMode;
import dev.footfall.pipeline.intake.DeadLetterSink;
import dev.footfall.pipeline.sink.EventSink;
import dev.footfall.pipeline.sink.ProfileSink;
import dev.footfall.pipeline.source.Delivery;
import dev.footfall.pipeline.source.TopicSource;
import dev.footfall.pipeline.topic.Topics;
import dev.footfall.store.Store;
import java.nio.file.Path;
import java.util.Optional;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** The main job: from the event table's topic to the event, index and view tables. */
public final class FootfallJob {
  private FootfallJob() {}

  /** The name of a pipeline's Flink job, and of its consumer group. */
  public static String name(String pipeline) {
    return "footfall-" + pipeline;
  }

  /** As {@link #prepare(Definitions, Settings)}, unless the pipeline already runs. */
  public static void prepare(FlinkCluster flink, Definitions definitions, Settings settings) {
    Optional<ClusterJob> running = flink.find(name(definitions.pipeline()));
    if (running.isPresent()) {
      throw new FootfallException(
          "Pipeline '%s' already runs as job %s at %s. Stop it, or SET another 'pipeline.name'."
              .formatted(definitions.pipeline(), running.get().id(), flink.url()));
    }
    prepare(definitions, settings);
  }

  /** Starts the job of a pipeline that has been prepared. */
  public static ClusterJob submit(
      FlinkCluster flink, Path jobJar, Definitions definitions, Settings settings, RunMode mode)
      throws Exception {
    StreamExecutionEnvironment environment = flink.environment(jobJar);
    build(environment, definitions, settings, mode);
    return flink.submit(environment, name(definitions.pipeline()));
  }

  /** Creates the topics and tables that are missing, and claims the pipeline's qualifiers. */
  public static void prepare(Definitions definitions, Settings settings) {
    try (Topics topics = new Topics(settings)) {
      topics.ensure(definitions.events());
    }
    try (Store store = Store.open(settings)) {
      store.install(definitions);
    }
  }

  /** Adds the job's graph to the environment. */
  public static void build(
      StreamExecutionEnvironment environment,
      Definitions definitions,
      Settings settings,
      RunMode mode) {
    JobConfiguration.apply(environment, mode);
    String pipeline = definitions.pipeline();
    FeatureGraph graph =
        new FeatureGraph(
            source(environment, definitions, settings, mode), definitions, settings, mode, true);
    graph
        .deadLetters()
        .sinkTo(DeadLetterSink.create(settings, Topics.deadLetters(definitions.events()), pipeline))
        .name("Dead letters")
        .uid("dead-letters");
    graph
        .events()
        .sinkTo(new EventSink(settings, definitions.events()))
        .name("Events")
        .uid("events");
    for (View view : definitions.views()) {
      graph
          .profiles(view)
          .sinkTo(new ProfileSink(settings, pipeline, view.schema()))
          .name(view.name())
          .uid("profiles-" + view.name());
    }
  }

  /** The event table's topic. */
  public static DataStream<Delivery> source(
      StreamExecutionEnvironment environment,
      Definitions definitions,
      Settings settings,
      RunMode mode) {
    String topic = definitions.events().topic();
    TopicSource source =
        new TopicSource(settings, topic, name(definitions.pipeline()), mode.bounded());
    return environment
        .fromSource(source, WatermarkStrategy.noWatermarks(), topic, Delivery.TYPE)
        .uid("source");
  }
}
