package dev.footfall.pipeline;

import dev.footfall.config.Settings;
import dev.footfall.feature.Definitions;
import dev.footfall.feature.View;
import dev.footfall.pipeline.deadletter.DeadLetter;
import dev.footfall.pipeline.intake.IntakeOperator;
import dev.footfall.pipeline.runtime.EventWrite;
import dev.footfall.pipeline.runtime.HBaseMetadata;
import dev.footfall.pipeline.runtime.JobMetadata;
import dev.footfall.pipeline.runtime.JobRole;
import dev.footfall.pipeline.runtime.RunMode;
import dev.footfall.pipeline.runtime.StartPosition;
import dev.footfall.pipeline.runtime.UserInput;
import dev.footfall.pipeline.runtime.UserInputCodec;
import dev.footfall.pipeline.runtime.WindowInput;
import dev.footfall.pipeline.source.SourceRecord;
import dev.footfall.pipeline.user.UserOperator;
import dev.footfall.pipeline.view.WindowOperator;
import dev.footfall.pipeline.wire.WireType;
import dev.footfall.schema.Profile;
import dev.footfall.store.meta.KeyGroupAssignment;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamUtils;
import org.apache.flink.streaming.api.datastream.KeyedStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;

/** The operators between a source and the sinks. Every way of running definitions shares them. */
public final class FeatureGraph {
  /** Divisible by most likely parallelisms, so that tasks get equal shares. */
  public static final int MAX_PARALLELISM = KeyGroupAssignment.KEY_GROUPS;

  private final Definitions definitions;
  private final Settings settings;
  private final RunMode mode;
  private final JobRole role;
  private final JobMetadata.Factory metadata;
  private final SingleOutputStreamOperator<UserInput> intake;
  private final SingleOutputStreamOperator<EventWrite> users;

  public FeatureGraph(
      DataStream<SourceRecord> source,
      Definitions definitions,
      Settings settings,
      RunMode mode,
      JobRole role,
      StartPosition start) {
    this.definitions = definitions;
    this.settings = settings;
    this.mode = mode;
    this.role = role;
    metadata = HBaseMetadata.factory(settings, definitions.pipeline());
    intake =
        source
            .transform(
                "Intake",
                new WireType<>(UserInput.class, new UserInputCodec(definitions.events())),
                new IntakeOperator(definitions, settings, mode, role, start, metadata))
            .setParallelism(source.getParallelism());
    identify(intake, "intake");
    users =
        intake
            .keyBy(UserInput::user, Types.STRING)
            .transform(
                "Users",
                WireType.chained(EventWrite.class),
                new UserOperator(definitions, settings, role, start, metadata));
    identify(users, "users");
    identify(source, "source");
  }

  public DataStream<DeadLetter> deadLetters() {
    return intake.getSideOutput(IntakeOperator.DEAD_LETTERS);
  }

  public DataStream<EventWrite> events() {
    return users;
  }

  /** Adds a view's window operator. */
  public DataStream<Profile> profiles(View view) {
    DataStream<WindowInput> inputs =
        users.getSideOutput(UserOperator.view(definitions.views().indexOf(view)));
    KeyedStream<WindowInput, String> keyed =
        view.isKeyedByUser(definitions.events())
            ? DataStreamUtils.reinterpretAsKeyedStream(inputs, WindowInput::key, Types.STRING)
            : inputs.keyBy(WindowInput::key, Types.STRING);
    DataStream<Profile> profiles =
        keyed.transform(
            "Windows " + view.name(),
            WireType.chained(Profile.class),
            new WindowOperator(
                view, view.userColumn(definitions.events()), settings, mode, role, metadata));
    identify(profiles, windowsUid(view.name()));
    return profiles;
  }

  public static String windowsUid(String view) {
    return "windows-" + view;
  }

  /** Other graphs keep no savepoints, and one SQL query may hold several of them. */
  private void identify(DataStream<?> stream, String uid) {
    if (role.ownsViews()) {
      stream.getTransformation().setUid(uid);
    }
  }
}
