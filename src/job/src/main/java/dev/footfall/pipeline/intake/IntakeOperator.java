package dev.footfall.pipeline.intake;

import dev.footfall.config.Settings;
import dev.footfall.eval.EventEvaluator;
import dev.footfall.event.Event;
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
import dev.footfall.pipeline.runtime.RunMode;
import dev.footfall.pipeline.runtime.StartPosition;
import dev.footfall.pipeline.runtime.UserInput;
import dev.footfall.pipeline.runtime.ViewClock;
import dev.footfall.pipeline.source.SourceRecord;
import dev.footfall.pipeline.source.TopicProbe;
import dev.footfall.pipeline.wire.WireType;
import dev.footfall.window.AggregateInput;
import java.util.Arrays;
import java.util.HashMap;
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
 * Admits or rejects each record, and makes the job's watermarks from the admitted ones and from
 * what the brokers say is left to read. It is idle only while it has no partition.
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

  private transient JobMetadata metadata;
  private transient EventEvaluator admission;
  private transient Outcomes outcomes;
  private transient ReaderEpochTracker readings;
  private transient TaskProgress progress;
  private transient Fill fill;
  private transient HeartbeatPublisher pulse;

  private transient Consumer<UserInput> downstream;
  private transient ViewClock.Anchor clock;
  private transient @Nullable TopicProbe probe;
  private transient long cutOver;
  private transient long watermark;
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

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    metadata = metadataFactory.open(getRuntimeContext());
    outcomes = new Outcomes(context.getOperatorStateStore(), getRuntimeContext());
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
    admission = new EventEvaluator(definitions, settings, getUserCodeClassloader());
    readings = new ReaderEpochTracker(definitions.pipeline(), role, metadata);
    pulse = new HeartbeatPublisher(definitions.events().topic(), metadata);
    progress = new TaskProgress(System.currentTimeMillis());
    cutOver = start.history().cutOver();
    watermark = Long.MIN_VALUE;
    clock = ViewClock.Anchor.NONE;
    downstream = input -> output.collect(new StreamRecord<>(input));
    newest = outcomes.newest();
    if (!mode.bounded()) {
      probe = new TopicProbe(settings, definitions.events().topic());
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
    } else if (element.getValue() instanceof SourceRecord.Assigned assigned) {
      readings.begin(assigned.start());
      progress
          .partition(assigned.start().partition(), assigned.start().offset())
          .assigned(assigned);
      setIdle(false);
    }
  }

  private void receive(SourceRecord.Received received) {
    Position position = received.position();
    PartitionProgress partition = progress.partition(position.partition(), position.offset());
    long waitingSince = partition.read(position.offset(), received.arrival());

    ResendHistory trail = ResendHistory.parse(received.record().trail());
    if (!trail.isEmpty() && !readings.counts(trail, position.partition())) {
      // A copy for another pipeline, or of a record that has since been read again.
      return;
    }
    outcomes.read();
    EventEvaluator.Verdict verdict = admission.admit(received.record(), received.arrival());
    if (verdict instanceof EventEvaluator.Accepted passed) {
      EventRow row = passed.row();
      // An event may be a little ahead of its arrival; the clock may not.
      partition.newest = Math.max(partition.newest, Math.min(row.time(), received.arrival()));
      newest = Math.max(newest, row.time());
      Rejection leftOut = passed.leftOut();
      if (leftOut != null) {
        outcomes.leftOut(received::place, leftOut);
      }
      output.collect(
          new StreamRecord<>(admitted(received, trail, passed, waitingSince, partition.backlog)));
    } else if (verdict instanceof EventEvaluator.Rejected refused) {
      DeadLetter letter =
          new DeadLetter(
              received,
              refused.rejection(),
              trail.then(position.offset(), readings.of(position.partition())));
      outcomes.rejected(letter);
      readings.rejected(position, refused.rejection().reason());
      output.collect(DEAD_LETTERS, new StreamRecord<>(letter));
    }
  }

  private EvaluatedEvent admitted(
      SourceRecord.Received received,
      ResendHistory trail,
      EventEvaluator.Accepted passed,
      long since,
      long backlog) {
    EventRow row = passed.row();
    @Nullable AggregateInput[] contributions = passed.contributions();
    if (row.time() >= mode.limit()) {
      Arrays.fill(contributions, null);
    }
    Position position = received.position();
    Event event = null;
    if (role.emitsEvents() || row.time() < cutOver) {
      event =
          row.toEvent(definitions.events(), position, received.arrival())
              .firstAt(trail.firstOffset(position.offset()));
      if (received.created() != SourceRecord.Received.NOT_CREATED && position.offset() < backlog) {
        // The record has waited in the topic, and only its producer says since when.
        event =
            event.arrivedAt(
                Math.min(
                    received.arrival(), received.created() > 0 ? received.created() : row.time()),
                true);
      }
    }
    return new EvaluatedEvent(
        row.user(), row.id(), row.time(), position, since, event, contributions);
  }

  private void scheduleFill(long pause) {
    long next = getProcessingTimeService().getCurrentProcessingTime() + pause + FILL_TICK_MILLIS;
    var unused = getProcessingTimeService().registerTimer(next, time -> fillTurn());
  }

  /**
   * Timers run even under back-pressure, so the fill must itself leave live records their share.
   */
  private void fillTurn() {
    long began = System.nanoTime();
    if (fill.turn(downstream, outcomes::leftOut)) {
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
      progress.partitions().forEach((number, at) -> topic.readUpTo(number, at.nextOffset));
    }
    long wall = System.currentTimeMillis();
    TaskProgress.Reading reading = progress.read(topic == null ? null : topic.answer(), wall);
    lag = reading.lag();
    // A bounded run's task with no partition is never idle, so its stored events move the clock.
    long reached =
        reading.idle() && mode.bounded() ? Math.min(fill.newest(), wall) : reading.watermark();
    emit(Math.min(reached, mode.limit()));
    clock = clock.later(new ViewClock.Anchor(reached, wall));
    setIdle(reading.idle() && !mode.bounded());
    scheduleTick();
  }

  private void emit(long instant) {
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
    // The source cannot tell a quiet topic from an unreachable one.
  }

  @Override
  public void endInput() throws InterruptedException {
    if (mode.bounded()) {
      while (fill.turn(downstream, outcomes::leftOut)) {
        Thread.sleep(FILL_TICK_MILLIS);
      }
      newest = Math.max(newest, fill.newest());
      emit(ViewClock.endingAt(mode.asOf() == null ? newest + 1 : mode.limit()));
    }
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    outcomes.snapshot(newest);
    Map<Integer, Long> offsets = new HashMap<>();
    progress.partitions().forEach((number, at) -> offsets.put(number, at.nextOffset));
    fill.snapshot(offsets, clock);
    if (role.ownsViews() && !mode.bounded()) {
      pulse.snapshot(context.getCheckpointId(), progress.partitions(), fill.later(clock));
    }
  }

  @Override
  public void notifyCheckpointComplete(long checkpointId) throws Exception {
    super.notifyCheckpointComplete(checkpointId);
    pulse.complete(checkpointId);
  }

  @Override
  public void close() throws Exception {
    if (probe != null) {
      probe.close();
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
