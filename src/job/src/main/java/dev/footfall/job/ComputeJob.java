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
import dev.footfall.pipeline.wire.Texts;
import dev.footfall.schema.Profile;
import dev.footfall.schema.ViewSchema;
import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import dev.footfall.value.ValueCodec;
import java.util.Iterator;
import java.util.List;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.concurrent.ExecutionException;
import java.util.stream.StreamSupport;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;

/**
 * The Flink job behind {@code footfall compute}. It computes one view over files with the streaming
 * job's own operators, and needs neither Kafka nor HBase.
 *
 * @param profiles the view's rows, which are emitted once all the input has been read
 */
public record ComputeJob(JobClient client, Iterator<Profile> profiles) {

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
    Iterator<byte[]> rows =
        new FeatureGraph(
                source, definitions, settings, mode, JobRole.NO_TABLES, StartPosition.BEGINNING)
            .profiles(view)
            .filter(profile -> !profile.excluded())
            .map(
                profile -> encode(schema, profile),
                PrimitiveArrayTypeInfo.BYTE_PRIMITIVE_ARRAY_TYPE_INFO)
            .collectAsync();
    return new ComputeJob(
        environment.executeAsync("footfall compute"),
        StreamSupport.stream(Spliterators.spliteratorUnknownSize(rows, Spliterator.ORDERED), false)
            .map(row -> decode(schema, row))
            .iterator());
  }

  /** Waits for the job to end, and describes each of the view's filters that no event matched. */
  public List<String> warnings() throws InterruptedException, ExecutionException {
    return client.getJobExecutionResult().get().getAccumulatorResult(FilterWatch.WARNINGS);
  }

  private static byte[] encode(ViewSchema schema, Profile profile) {
    ByteWriter out = new ByteWriter().writeOrdered(profile.asOf());
    profile.key().forEach(part -> Texts.write(part, out));
    for (int i = 0; i < schema.features().size(); i++) {
      ValueCodec.writeNullable(schema.features().get(i).type(), profile.values()[i], out);
    }
    return out.toArray();
  }

  private static Profile decode(ViewSchema schema, byte[] row) {
    ByteReader in = ByteReader.of(row);
    long asOf = in.readOrdered();
    List<String> key = schema.keys().stream().map(column -> Texts.read(in)).toList();
    @Nullable Object[] values =
        schema.features().stream()
            .map(feature -> ValueCodec.readNullable(feature.type(), in))
            .toArray();
    return new Profile(key, asOf, values, null);
  }
}
