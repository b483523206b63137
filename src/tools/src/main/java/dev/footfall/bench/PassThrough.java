package dev.footfall.bench;

import dev.footfall.config.Settings;
import dev.footfall.feature.Definitions;
import dev.footfall.job.FootfallJob;
import dev.footfall.pipeline.runtime.JobRole;
import dev.footfall.pipeline.runtime.RunMode;
import dev.footfall.pipeline.runtime.StartPosition;
import dev.footfall.pipeline.sink.ProfileSink;
import dev.footfall.pipeline.wire.WireType;
import dev.footfall.schema.Column;
import dev.footfall.schema.Profile;
import dev.footfall.schema.ViewSchema;
import java.time.Instant;
import java.util.List;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * The baseline for freshness, which has no state. It decodes each event, shuffles it by user, and
 * writes the current time to the user's row.
 */
final class PassThrough {
  private PassThrough() {}

  static void build(
      StreamExecutionEnvironment environment, Definitions definitions, Settings settings) {
    ViewSchema view = definitions.views().get(0).schema();
    Column lastSeen = view.features().get(view.features().size() - 1);
    ViewSchema oneFeature = new ViewSchema(view.name(), view.keys(), List.of(lastSeen));
    DataStream<Profile> rows =
        FootfallJob.source(
                environment,
                definitions,
                settings,
                RunMode.STREAMING,
                JobRole.NO_TABLES,
                StartPosition.BEGINNING)
            .flatMap(new DecodeOnly(definitions.onlyTable()), Types.STRING)
            .keyBy(user -> user, Types.STRING)
            .map(
                user -> new Profile(List.of(user), 0, new Object[] {Instant.now()}, null),
                WireType.chained(Profile.class));
    new ProfileSink(settings, definitions.pipeline(), oneFeature)
        .attach(rows, "Profiles", "profiles");
  }
}
