package dev.footfall.catalog;

import dev.footfall.cluster.JobConfiguration;
import dev.footfall.config.Settings;
import dev.footfall.feature.Definitions;
import dev.footfall.job.FootfallJob;
import dev.footfall.pipeline.FeatureGraph;
import dev.footfall.pipeline.runtime.JobRole;
import dev.footfall.pipeline.runtime.RunMode;
import dev.footfall.pipeline.runtime.StartPosition;
import java.util.Map;
import java.util.function.Function;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.connector.source.DataStreamScanProvider;
import org.apache.flink.table.data.RowData;

/**
 * The settings and job graph shared by the SQL tables that read the Kafka topic, which are the
 * event table and the views. A query never commits offsets, so it does not affect the pipeline's
 * consumer group.
 */
record Scans(Settings settings, String host, boolean bounded) {
  /** Whether a query stops at the offsets that are the end of the topic when it starts. */
  static final ConfigOption<Boolean> BOUNDED =
      ConfigOptions.key("footfall.scan.bounded").booleanType().defaultValue(false);

  static Scans of(Host host, ReadableConfig session) {
    if (session.get(ExecutionOptions.RUNTIME_MODE) == RuntimeExecutionMode.BATCH) {
      throw new ValidationException(
          "Views and the event table need streaming mode. For a query that ends, SET '%s' = 'true', or read the stored events."
              .formatted(BOUNDED.key()));
    }
    Map<String, String> noCommits =
        Map.of("kafka.commit.offsets.on.checkpoint", "false", "kafka.enable.auto.commit", "false");
    return new Scans(host.settings().with(noCommits), host.pipeline().name(), session.get(BOUNDED));
  }

  RunMode mode() {
    return bounded ? RunMode.once(null) : RunMode.STREAMING;
  }

  /** Wraps a function that builds a scan's rows in the interface that Flink's planner calls. */
  DataStreamScanProvider provider(Function<StreamExecutionEnvironment, DataStream<RowData>> rows) {
    return new DataStreamScanProvider() {
      @Override
      public DataStream<RowData> produceDataStream(
          ProviderContext provider, StreamExecutionEnvironment environment) {
        return rows.apply(environment);
      }

      @Override
      public boolean isBounded() {
        return bounded;
      }
    };
  }

  FeatureGraph graph(
      StreamExecutionEnvironment environment,
      Definitions definitions,
      JobRole role,
      StartPosition start) {
    JobConfiguration.keepStateOnDisk(environment);
    return new FeatureGraph(
        FootfallJob.source(environment, definitions, settings, mode(), role, start),
        definitions,
        settings,
        mode(),
        role,
        start);
  }
}
