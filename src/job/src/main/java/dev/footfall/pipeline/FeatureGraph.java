package dev.footfall.pipeline;

import dev.footfall.config.Settings;
import dev.footfall.feature.Definitions;
import dev.footfall.feature.View;
import dev.footfall.pipeline.deadletter.DeadLetter;
import dev.footfall.pipeline.intake.IntakeOperator;
import dev.footfall.pipeline.join.JoinOperator;
import dev.footfall.pipeline.runtime.EventWrite;
import dev.footfall.pipeline.runtime.HBaseMetadata;
import dev.footfall.pipeline.runtime.JobMetadata;
import dev.footfall.pipeline.runtime.JobRole;
import dev.footfall.pipeline.runtime.JoinStages;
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

/**
 * Builds the operators between a source and the sinks. The streaming job, {@code footfall compute}
 * and SQL queries all use this graph, and differ only in their source, sinks and {@link JobRole}.
 *
 * <pre>{@code
 * source -> Intake -(by user)-> Users -(by the view's key)-> Windows -> profiles(view)
 *             |                   |
 *             +-> deadLetters()   +-> events()
 * }</pre>
 *
 * <p>One source reads the topics of all the event tables. {@link IntakeOperator} decodes each
 * record and evaluates every view's expressions on it. {@link UserOperator} drops duplicates and
 * the events of erased users. One {@link WindowOperator} for each view aggregates the events and
 * emits the rows that change. If views have joins, {@link JoinOperator}s stand between the intake
 * and the users. A view that is grouped by user alone needs no second shuffle.
 */
public final class FeatureGraph {
  /** The number of key groups. Most likely parallelisms divide it, so tasks get equal shares. */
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
    WireType<UserInput> type =
        new WireType<>(UserInput.class, new UserInputCodec(definitions.tables()));
    IntakeOperator first = new IntakeOperator(definitions, settings, mode, role, start, metadata);
    intake = source.transform("Intake", type, first).setParallelism(source.getParallelism());
    setUid(intake, "intake");

    DataStream<UserInput> joined = intake;
    for (int stage = 0; stage < JoinStages.count(definitions); stage++) {
      joined =
          joined
              .keyBy(UserInput::user, Types.STRING)
              .transform(
                  "Joins " + (stage + 1),
                  type,
                  new JoinOperator(
                      definitions,
                      stage,
                      settings,
                      mode,
                      role,
                      start,
                      metadata,
                      first.joinProgress()))
              .setParallelism(source.getParallelism());
      setUid(joined, "joins-" + stage);
    }

    users =
        joined
            .keyBy(UserInput::user, Types.STRING)
            .transform(
                "Users",
                WireType.chained(EventWrite.class),
                new UserOperator(definitions, settings, mode, role, start, metadata));
    setUid(users, "users");
    setUid(source, "source");
  }

  public DataStream<DeadLetter> deadLetters() {
    return intake.getSideOutput(IntakeOperator.DEAD_LETTERS);
  }

  public DataStream<EventWrite> events() {
    return users;
  }

  public DataStream<UserInput.Joined> joinedInFills() {
    return users.getSideOutput(UserOperator.JOINED);
  }

  /** Adds a view's window operator to the graph, and returns the rows that it emits. */
  public DataStream<Profile> profiles(View view) {
    DataStream<WindowInput> inputs =
        users.getSideOutput(UserOperator.view(definitions.views().indexOf(view)));
    KeyedStream<WindowInput, String> keyed =
        definitions.isKeyedByUser(view)
            ? DataStreamUtils.reinterpretAsKeyedStream(inputs, WindowInput::key, Types.STRING)
            : inputs.keyBy(WindowInput::key, Types.STRING);
    DataStream<Profile> profiles =
        keyed.transform(
            "Windows " + view.name(),
            WireType.chained(Profile.class),
            new WindowOperator(definitions, view, settings, mode, role, metadata));
    setUid(profiles, windowsUid(view.name()));
    return profiles;
  }

  public static String windowsUid(String view) {
    return "windows-" + view;
  }

  /**
   * Sets a uid only in a job that owns its views. Other graphs need no savepoints, and one SQL
   * query may hold several of them, whose uids would clash.
   */
  private void setUid(DataStream<?> stream, String uid) {
    if (role.ownsViews()) {
      stream.getTransformation().setUid(uid);
    }
  }
}
