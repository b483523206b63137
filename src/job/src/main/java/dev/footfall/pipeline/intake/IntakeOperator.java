package dev.footfall.pipeline.intake;

import dev.footfall.config.Settings;
import dev.footfall.eval.EventEvaluator;
import dev.footfall.event.EventRow;
import dev.footfall.event.Position;
import dev.footfall.event.Rejection;
import dev.footfall.feature.Definitions;
import dev.footfall.pipeline.deadletter.DeadLetter;
import dev.footfall.pipeline.deadletter.ReaderEpochTracker;
import dev.footfall.pipeline.deadletter.ResendHistory;
import dev.footfall.pipeline.fill.Fill;
import dev.footfall.pipeline.runtime.EvaluatedEvent;
import dev.footfall.pipeline.runtime.JobMetadata;
import dev.footfall.pipeline.runtime.JobRole;
import dev.footfall.pipeline.runtime.JoinProgress;
import dev.footfall.pipeline.runtime.JoinStages;
import dev.footfall.pipeline.runtime.RunMode;
import dev.footfall.pipeline.runtime.StartPosition;
import dev.footfall.pipeline.runtime.UserInput;
import dev.footfall.pipeline.runtime.ViewClock;
import dev.footfall.pipeline.source.LogPartition;
import dev.footfall.pipeline.source.SourceRecord;
import dev.footfall.pipeline.source.TopicProbe;
import dev.footfall.pipeline.wire.WireType;
import dev.footfall.schema.EventTable;
import dev.footfall.store.meta.History;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.ChainingStrategy;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;
import org.apache.flink.util.OutputTag;
import org.jspecify.annotations.Nullable;

/**
 * The job's first operator, which is chained to the source. It turns the raw records of all the
 * event tables into evaluated events, and generates the job's watermarks.
 *
 * <p>Each record takes these steps in {@link #receive}:
 *
 * <ol>
 *   <li>{@link PartitionProgress} notes its offset.
 *   <li>If it is a resent dead letter, {@link ReaderEpochTracker} decides whether it still counts.
 *   <li>{@link EventEvaluator} decodes it and evaluates each view's key, filters and aggregate
 *       arguments.
 *   <li>Each event of an accepted record goes to {@code UserOperator} as an {@link EvaluatedEvent}.
 *       If the job has joins, {@link JoinFeed} addresses it to them first. A rejected record goes
 *       to the side output {@link #DEAD_LETTERS}.
 * </ol>
 *
 * <p>Two processing-time timers run between records. One emits the watermark, which {@link
 * TaskProgress} derives from the accepted events and from what the brokers say is left to read. The
 * source's own watermarks are ignored, and the task is idle only while it has no partition. The
 * other timer lets the {@link Fill} emit stored events, when some measure's state has to be built.
 *
 * <p>The operator has no keyed state. A checkpoint holds the record counts and the fill's state,
 * and when it completes, {@link HeartbeatPublisher} tells readers how far the job has come.
 */
@SuppressWarnings("NullAway.Init") // Flink calls initializeState and open first.
public final class IntakeOperator extends AbstractStreamOperator<UserInput>
    implements OneInputStreamOperator<SourceRecord, UserInput>, BoundedOneInput {
  public static final OutputTag<DeadLetter> DEAD_LETTERS =
      new OutputTag<>("dead-letters", WireType.chained(DeadLetter.class));

  private static final long serialVersionUID = 1L;
  private static final long TICK_MILLIS = 100;
  private static final long FILL_TICK_MILLIS = 2;

  private final Definitions definitions;
  private final Settings settings;
  private final RunMode mode;
  private final JobRole role;
  private final StartPosition start;
  private final JobMetadata.Factory metadataFactory;
  private final String joinProgress = JoinProgress.newName();

  private transient JobMetadata metadata;
  private transient List<TableIntake> tables;
  private transient Outcomes outcomes;

  private transient TaskProgress progress;
  private transient Fill fill;
  private transient JoinFeed joins;
  private transient HeartbeatPublisher heartbeats;

  private transient Consumer<UserInput> downstream;
  private transient ViewClock.Anchor clock;
  private transient @Nullable TopicProbe probe;
  private transient long watermark;

  /**
   * The newest event time so far. A bounded run ends just after it, unless it has an as-of time.
   */
  private transient long newest;

  private transient boolean idle;
  private transient volatile long lag;

  public IntakeOperator(
      Definitions definitions,
      Settings settings,
      RunMode mode,
      JobRole role,
      StartPosition start,
      JobMetadata.Factory metadataFactory) {
    this.definitions = definitions;
    this.settings = settings;
    this.mode = mode;
    this.role = role;
    this.start = start;
    this.metadataFactory = metadataFactory;
    setChainingStrategy(ChainingStrategy.ALWAYS);
  }

  /** Returns the name under which this graph's join operators must report their progress. */
  public String joinProgress() {
    return joinProgress;
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    metadata = metadataFactory.open(getRuntimeContext());
    outcomes =
        new Outcomes(definitions.tables(), context.getOperatorStateStore(), getRuntimeContext());
    fill =
        new Fill(
            definitions,
            settings,
            role,
            start,
            metadata,
            mode.limit(),
            context.getOperatorStateStore(),
            getRuntimeContext());
  }

  @Override
  public void open() throws Exception {
    tables = new ArrayList<>();
    for (EventTable table : definitions.tables()) {
      History history = start.table(tables.size()).history();
      tables.add(
          new TableIntake(
              table,
              new EventEvaluator(definitions, table, settings, getUserCodeClassloader()),
              new ReaderEpochTracker(history.key(), role, metadata),
              role.emitsEvents() || table.keyed() ? Long.MAX_VALUE : history.cutOver(),
              role.hasTables(),
              !JoinStages.isOnlyJoined(definitions, table),
              table.indexOf(EventTable.EVENT_TIME)));
    }
    heartbeats = new HeartbeatPublisher(definitions, metadata);
    progress = new TaskProgress(System.currentTimeMillis());
    joins =
        new JoinFeed(
            definitions,
            start,
            new JoinProgress(joinProgress, getRuntimeContext(), metadata),
            getRuntimeContext(),
            outcomes::leftOut);

    watermark = Long.MIN_VALUE;
    clock = ViewClock.Anchor.NONE;
    downstream = input -> output.collect(new StreamRecord<>(input));
    newest = outcomes.restoredNewestTime();
    if (!mode.bounded()) {
      probe = new TopicProbe(settings);
      probe.start();
      getMetricGroup().addGroup("footfall").gauge("lag_records", (Gauge<Long>) () -> lag);
    }
    scheduleTick();
    scheduleFill(0);
  }

  @Override
  public void processElement(StreamRecord<SourceRecord> element) {
    fill.begin(downstream);
    if (element.getValue() instanceof SourceRecord.Received received) {
      receive(received);
    } else if (element.getValue() instanceof SourceRecord.Gate gate) {
      joins.use(gate.gate());
    } else if (element.getValue() instanceof SourceRecord.Assigned assigned) {
      TableIntake intake = tables.get(assigned.table());
      LogPartition partition = new LogPartition(assigned.table(), assigned.start().partition());
      intake.epochs().begin(assigned.start());
      progress.partition(partition, assigned.start().offset()).assigned(assigned);
      if (probe != null) {
        probe.watch(partition, assigned.topic(), intake.table().subscription().isPattern());
      }
      setIdle(false);
    }
  }

  private void receive(SourceRecord.Received received) {
    Position position = received.position();
    TableIntake intake = tables.get(received.table());
    ReaderEpochTracker epochs = intake.epochs();
    PartitionProgress partition =
        progress.partition(
            new LogPartition(received.table(), position.partition()), position.offset());
    boolean afterHole =
        partition.followsHole(position.offset(), received.record().envelope().key());
    long waitingSince = partition.read(position.offset(), received.arrival());

    ResendHistory resends = ResendHistory.parse(received.record().resendHistory());
    if (!resends.isEmpty() && !epochs.acceptsCopy(resends, position.partition())) {
      // This copy was resent for another pipeline, or its original has since been read again.
      return;
    }

    EventEvaluator.Outcome verdict =
        RegistryWait.evaluate(intake.evaluator(), received, afterHole, mode);
    List<EventEvaluator.Accepted> events = verdict.events();
    for (int i = 0; i < events.size(); i++) {
      outcomes.countRead(received.table());
      EventEvaluator.Accepted accepted = events.get(i);

      EventRow row = accepted.row();
      // An event's time may be a little later than its arrival, but the watermark must not be.
      partition.newest = Math.max(partition.newest, Math.min(row.time(), received.arrival()));
      newest = Math.max(newest, intake.latestTime(row, received.arrival()));
      Rejection leftOut = accepted.leftOut();
      if (leftOut != null) {
        outcomes.leftOut(received::place, leftOut);
      }
      Position own = position.ofEvent(i);
      EvaluatedEvent evaluated =
          new EvaluatedEvent(
              received.table(),
              row.user(),
              row.id(),
              row.time(),
              own,
              waitingSince,
              intake.toEvent(
                  row, received, own, resends.firstOffset(position.offset()), partition.backlog),
              row.time() < mode.limit() ? accepted.inputs() : List.of());
      downstream.accept(joins.address(evaluated, row, received));
    }
    if (verdict instanceof EventEvaluator.Rejected rejected) {
      outcomes.countRead(received.table());

      DeadLetter deadLetter =
          new DeadLetter(
              received,
              rejected.rejection(),
              resends.then(position.offset(), epochs.of(position.partition())));
      outcomes.rejected(deadLetter);
      epochs.rejected(position, rejected.rejection().reason());
      output.collect(DEAD_LETTERS, new StreamRecord<>(deadLetter));
    }
  }

  private void scheduleFill(long pause) {
    long next = getProcessingTimeService().getCurrentProcessingTime() + pause + FILL_TICK_MILLIS;
    var unused = getProcessingTimeService().registerTimer(next, time -> emitFillPage());
  }

  /**
   * Emits a page of the fill, and then pauses for three times as long as that took. Timers fire
   * even under back-pressure, so the fill itself must leave time for live records.
   */
  private void emitFillPage() {
    long began = System.nanoTime();
    if (fill.loadsVersions()) {
      // The joined events wait for these, so nothing is gained by a pause.
      fill.emitPage(downstream, outcomes::leftOut);
      scheduleFill(0);
    } else if (!joins.isReady()) {
      scheduleFill(TICK_MILLIS);
    } else if (fill.emitPage(downstream, outcomes::leftOut)) {
      scheduleFill(3 * TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - began));
    }
  }

  private void scheduleTick() {
    long next = getProcessingTimeService().getCurrentProcessingTime() + TICK_MILLIS;
    var unused = getProcessingTimeService().registerTimer(next, time -> tick());
  }

  private void tick() {
    TopicProbe topic = probe;
    if (topic != null) {
      progress
          .partitions()
          .forEach((number, partition) -> topic.readUpTo(number, partition.nextOffset));
    }
    long wall = System.currentTimeMillis();
    TaskProgress.Status status = progress.status(topic == null ? null : topic.answer(), wall);
    lag = status.lag();
    joins.tick(progress.partitions(), fill.loadsVersions(), downstream);
    // In a bounded run, a task with no partition never goes idle. The stored events that it has
    // emitted advance its watermark instead.
    long reached =
        status.idle() && mode.bounded() ? Math.min(fill.newest(), wall) : status.watermark();
    advanceWatermark(Math.min(reached, mode.limit()));
    clock = clock.later(new ViewClock.Anchor(reached, wall));
    setIdle(status.idle() && !mode.bounded());
    scheduleTick();
  }

  private void advanceWatermark(long instant) {
    if (instant > watermark) {
      watermark = instant;
      output.emitWatermark(new Watermark(instant));
    }
  }

  private void setIdle(boolean now) {
    if (idle != now) {
      idle = now;
      output.emitWatermarkStatus(now ? WatermarkStatus.IDLE : WatermarkStatus.ACTIVE);
    }
  }

  @Override
  public void processWatermark(Watermark mark) {
    // The source's only watermark is the one at its end, which would expire every window.
  }

  @Override
  public void processWatermarkStatus(WatermarkStatus status) {
    // The source cannot tell an idle topic from an unreachable one, so its status is ignored.
  }

  @Override
  public void endInput() throws InterruptedException {
    if (mode.bounded()) {
      while (fill.emitPage(downstream, outcomes::leftOut)) {
        Thread.sleep(FILL_TICK_MILLIS);
      }
      newest = Math.max(newest, fill.newest());
      advanceWatermark(ViewClock.endingAt(mode.asOf() == null ? newest + 1 : mode.limit()));
    }
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    outcomes.snapshot(newest);
    Map<LogPartition, Long> offsets = new HashMap<>();
    progress.partitions().forEach((number, partition) -> offsets.put(number, partition.nextOffset));
    fill.snapshot(offsets, clock);
    if (role.ownsViews() && !mode.bounded()) {
      heartbeats.snapshot(context.getCheckpointId(), progress.partitions(), fill.laterClock(clock));
    }
  }

  @Override
  public void notifyCheckpointComplete(long checkpointId) throws Exception {
    super.notifyCheckpointComplete(checkpointId);
    heartbeats.complete(checkpointId);
  }

  @Override
  public void close() throws Exception {
    if (probe != null) {
      probe.close();
    }
    if (joins != null) {
      joins.close();
    }
    if (fill != null) {
      fill.close();
    }
    if (metadata != null) {
      metadata.close();
    }
    super.close();
  }
}
