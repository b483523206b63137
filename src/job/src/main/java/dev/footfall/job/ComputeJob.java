package dev.footfall.job;

import dev.footfall.batch.RecordSource;
import dev.footfall.batch.TableInput;
import dev.footfall.cluster.EmbeddedFlink;
import dev.footfall.cluster.JobConfiguration;
import dev.footfall.config.Settings;
import dev.footfall.feature.Definitions;
import dev.footfall.feature.View;
import dev.footfall.pipeline.FeatureGraph;
import dev.footfall.pipeline.runtime.JobRole;
import dev.footfall.pipeline.runtime.RunMode;
import dev.footfall.pipeline.runtime.StartPosition;
import dev.footfall.pipeline.source.SourceRecord;
import dev.footfall.schema.ViewSchema;
import dev.footfall.store.profile.ProfileJson;
import java.util.List;
import java.util.concurrent.ExecutionException;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.CloseableIterator;
import org.jspecify.annotations.Nullable;

/**
 * The Flink job behind {@code footfall compute}. It computes one view over files with the streaming
 * job's own operators, and needs neither Kafka nor HBase.
 *
 * @param lines the view's rows as JSON, which are emitted once all the input has been read
 */
public record ComputeJob(JobClient client, CloseableIterator<String> lines) {

  /** Starts the job in this process. */
  public static ComputeJob start(
      Definitions definitions,
      View view,
      List<TableInput> inputs,
      @Nullable Long asOf,
      Settings settings)
      throws Exception {
    RunMode mode = RunMode.once(asOf);
    StreamExecutionEnvironment environment =
        StreamExecutionEnvironment.createLocalEnvironment(1, EmbeddedFlink.smallOptions(settings));
    JobConfiguration.apply(environment, mode);
    DataStream<SourceRecord> source =
        RecordSource.inOrder(environment, definitions, inputs)
            .map(new FilterWatch(definitions.tables(), view, settings), SourceRecord.TYPE);
    ViewSchema schema = view.schema();
    CloseableIterator<String> lines =
        new FeatureGraph(
                source, definitions, settings, mode, JobRole.NO_TABLES, StartPosition.BEGINNING)
            .profiles(view)
            .filter(profile -> !profile.excluded())
            .map(profile -> ProfileJson.line(schema, profile), Types.STRING)
            .collectAsync();
    return new ComputeJob(environment.executeAsync("footfall compute"), lines);
  }

  /** Waits for the job to end, and describes each of the view's filters that no event matched. */
  public List<String> warnings() throws InterruptedException, ExecutionException {
    return client.getJobExecutionResult().get().getAccumulatorResult(FilterWatch.WARNINGS);
  }
}
