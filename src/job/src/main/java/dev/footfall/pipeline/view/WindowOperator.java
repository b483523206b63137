package dev.footfall.pipeline.view;

import dev.footfall.config.Settings;
import dev.footfall.erasure.RetractionRequests;
import dev.footfall.feature.Definitions;
import dev.footfall.feature.View;
import dev.footfall.pipeline.runtime.ErasureWatch;
import dev.footfall.pipeline.runtime.JobMetadata;
import dev.footfall.pipeline.runtime.JobRole;
import dev.footfall.pipeline.runtime.KeyGroups;
import dev.footfall.pipeline.runtime.PipelineSettings;
import dev.footfall.pipeline.runtime.RunMode;
import dev.footfall.pipeline.runtime.RunReport;
import dev.footfall.pipeline.runtime.Signals;
import dev.footfall.pipeline.runtime.ViewClock;
import dev.footfall.pipeline.runtime.WindowInput;
import dev.footfall.pipeline.runtime.WriteQueues;
import dev.footfall.schema.Profile;
import dev.footfall.store.hbase.StoreSettings;
import dev.footfall.window.Slots;
import dev.footfall.window.ViewWindows;
import dev.footfall.window.WindowOptions;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.flink.api.common.accumulators.LongCounter;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.metrics.Counter;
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

/**
 * Computes one view. The operator is keyed by the view's key, and emits a {@link Profile} whenever
 * a key's row has to be written. The aggregation itself is in {@link ViewWindows}, which caches
 * keys on the heap and keeps them in Flink's state through {@link KeyedPages}.
 *
 * <p>Each event takes these steps in {@link #processElement}:
 *
 * <ol>
 *   <li>The operator checks for new erasures, and drops the event if its user has been erased.
 *   <li>{@code ViewWindows} adds the event to the key's measures.
 *   <li>If the job is keeping up and the key has not just been written, its row is emitted at once.
 *       Otherwise the key waits, so that several events share a write. {@link EmitThrottle}
 *       decides.
 * </ol>
 *
 * <p>Watermarks only advance the {@link ViewClock}. A processing-time timer does the rest through
 * {@link MaintenanceScheduler}: it emits the waiting keys, and the rows that change because events
 * have left their windows. During a fill the operator also receives stored events, and {@link
 * RevisionTracker} writes the new features as NULL until the fill ends.
 *
 * <p>Before each checkpoint barrier, the operator emits every waiting key and flushes its cache to
 * the state backend. The checkpoint then waits for the sink, so HBase has every change that a
 * completed checkpoint holds.
 */
@SuppressWarnings("NullAway.Init") // Flink calls initializeState first.
public final class WindowOperator extends AbstractStreamOperator<Profile>
    implements OneInputStreamOperator<WindowInput, Profile>, BoundedOneInput {
  private static final long serialVersionUID = 1L;
  private static final long TICK_MILLIS = 20;
  private static final long BUSY_TICK_MILLIS = 4;
  private static final int REPAIRS_PER_TICK = 200;

  private final View view;

  /** The index of the key column that holds the user's id, or -1 if there is none. */
  private final int userColumn;

  private final CacheSize cacheSize;
  private final Settings settings;
  private final RunMode mode;
  private final JobRole role;
  private final JobMetadata.Factory metadataFactory;

  private transient ListState<byte[]> state;
  private transient Slots slots;
  private transient ViewClock clock;
  private transient EmitThrottle throttle;
  private transient ViewWindows windows;
  private transient MaintenanceScheduler maintenance;
  private transient JobMetadata metadata;
  private transient KeyGroups groups;

  /** The keys whose rows a repair has asked to rewrite. The requester checks the outcome. */
  private transient Queue<String> repairs;

  private transient Signals signals;
  private transient RevisionTracker revisions;
  private transient RetractionTracker retractions;
  private transient int format1Slots;
  private transient LongCounter nulled;
  private transient Counter nulledMetric;
  private transient long wall;

  private transient ErasedKeys erasures;

  public WindowOperator(
      Definitions definitions,
      View view,
      Settings settings,
      RunMode mode,
      JobRole role,
      JobMetadata.Factory metadataFactory) {
    this.view = view;
    userColumn = definitions.userColumn(view);
    cacheSize = new CacheSize(settings, definitions.views().size());
    this.settings = settings;
    this.mode = mode;
    this.role = role;
    this.metadataFactory = metadataFactory;
    setChainingStrategy(ChainingStrategy.ALWAYS);
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    wall = System.currentTimeMillis();
    state =
        context
            .getOperatorStateStore()
            .getUnionListState(
                new ListStateDescriptor<>("view", BytePrimitiveArraySerializer.INSTANCE));
    ViewState restored =
        StreamSupport.stream(state.get().spliterator(), false)
            .map(ViewState::of)
            .reduce(ViewState::merge)
            .orElse(ViewState.initial(wall));
    slots = restored.slots().assign(view);
    clock = new ViewClock(restored.clock());
    throttle =
        new EmitThrottle(settings.get(PipelineSettings.BACKLOG_DELAY).toMillis(), mode.bounded());
    groups = KeyGroups.of(getRuntimeContext().getTaskInfo());
    metadata = metadataFactory.open(getRuntimeContext());
    repairs = new ConcurrentLinkedQueue<>();
    KeyedPages pages = new KeyedPages(this, context.getKeyedStateStore(), groups);
    // A row is rewritten when a quarter of its TTL has passed. Key scans look for such rows twice
    // in every quarter.
    long refresh = settings.get(StoreSettings.PROFILE_TTL).toMillis() / 4;
    long cacheBytes = cacheSize.bytes(getContainingTask().getEnvironment());
    windows =
        new ViewWindows(
            view,
            slots,
            new WindowOptions(
                cacheBytes, WindowOptions.PAGE_BYTES, refresh, mode.live(), !mode.bounded()),
            new ViewWindows.Host(pages, pages, () -> wall, getUserCodeClassloader(), this::write));
    windows.advance(restored.clock().instant());
    maintenance =
        new MaintenanceScheduler(
            windows,
            throttle,
            WriteQueues::longestWaitMillis,
            refresh / 2,
            restored.scannedAt(),
            wall);

    boolean erasable = role.ownsViews() || (role.hasTables() && userColumn >= 0);
    erasures =
        new ErasedKeys(
            view,
            userColumn,
            erasable ? metadata.watchErasures() : ErasureWatch.none(),
            windows,
            maintenance,
            groups);
    signals = new Signals(groups);
    revisions =
        new RevisionTracker(windows, maintenance, restored.revision(), this::recordRevision);
    format1Slots = restored.format1Slots();
    retractions = new RetractionTracker(view, windows, slots, restored, this::isOwn);
  }

  private boolean isOwn(RetractionRequests.Request request) {
    return request.job().equals(getRuntimeContext().getJobInfo().getJobId().toHexString())
        && groups.holds(request.inputs().get(0).key());
  }

  @Override
  public void open() {
    nulled = getRuntimeContext().getLongCounter(RunReport.NULLED);
    nulledMetric = getMetricGroup().addGroup("footfall").counter("nulled_values");
    if (!mode.bounded()) {
      long startedAt = wall;
      getMetricGroup()
          .addGroup("footfall")
          .gauge(
              "clock_lag_ms", (Gauge<Long>) () -> clock.lag(System.currentTimeMillis(), startedAt));
    }
    if (mode.live()) {
      scheduleTick(TICK_MILLIS);
    }
  }

  @Override
  public boolean hasKeyContext1() {
    // The key is set when the cache misses, not for each event.
    return false;
  }

  @Override
  public void processElement(StreamRecord<WindowInput> element) throws InterruptedException {
    refreshWallAndErasures();
    WindowInput input = element.getValue();
    if (erasures.covers(input)) {
      return;
    }
    if (input instanceof WindowInput.Live live) {
      windows.add(live.event(), throttle.event(live.waitingSince(), wall), live.waitingSince());
    } else if (input instanceof WindowInput.Changed changed) {
      long since = changed.waitingSince();
      windows.change(
          changed.change(),
          since == Profile.NO_EVENT ? Long.MAX_VALUE : throttle.event(since, wall),
          since);
    } else if (input instanceof WindowInput.Past past) {
      windows.addPast(past.event(), past.measures());
    } else if (input instanceof WindowInput.Rewrite) {
      windows.includeInNextScan(input.key());
    } else if (input instanceof WindowInput.Orphan) {
      windows.deleteRowIfStateless(input.key());
    } else if (signals.takesEffect((WindowInput.Signal) input)) {
      signal(input);
    }
  }

  /**
   * Reads the wall clock and checks for new erasures. It is called before anything that may emit a
   * row.
   */
  private void refreshWallAndErasures() throws InterruptedException {
    wall = System.currentTimeMillis();
    erasures.refresh(wall);
  }

  private void signal(WindowInput signal) {
    if (signal instanceof WindowInput.Begin begin) {
      clock.startAt(begin.clock());
      windows.advance(clock.read());
      revisions.begin(begin);
    } else {
      revisions.end();
    }
  }

  @Override
  public void processWatermark(Watermark mark) {
    wall = System.currentTimeMillis();
    clock.watermark(mark.getTimestamp(), wall);
    windows.advance(clock.read());
  }

  @Override
  public void processWatermarkStatus(WatermarkStatus status) {
    // No operator after this one uses event time.
  }

  private void scheduleTick(long delay) {
    long next = getProcessingTimeService().getCurrentProcessingTime() + delay;
    var unused = getProcessingTimeService().registerTimer(next, time -> tick());
  }

  private void tick() throws InterruptedException {
    refreshWallAndErasures();
    boolean more = false;
    if (signals.hasBegun()) {
      windows.advance(clock.read());
      Stream.generate(repairs::poll)
          .limit(REPAIRS_PER_TICK)
          .takeWhile(Objects::nonNull)
          .forEach(windows::rewrite);
      retractions.applyReceived();
      more = maintenance.runBatch(wall);
    }
    scheduleTick(!more ? TICK_MILLIS : throttle.isIdle(wall) ? 1 : BUSY_TICK_MILLIS);
  }

  private void recordRevision(long revision) {
    if (role.ownsViews()) {
      metadata.recordRevision(view.name(), groups, revision);
    }
  }

  private void write(Profile profile, int failures) {
    if (failures > 0) {
      nulled.add(failures);
      nulledMetric.inc(failures);
    }
    output.collect(new StreamRecord<>(profile));
  }

  @Override
  public void endInput() throws InterruptedException {
    refreshWallAndErasures();
    if (mode.live()) {
      maintenance.finish();
      if (mode.bounded()) {
        maintenance.finishRewrite();
        revisions.inputEnded();
        if (role.ownsViews()) {
          metadata.recordFinalClock(windows.clock());
        }
      }
    } else {
      windows.writeAll();
    }
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpointId) throws InterruptedException {
    refreshWallAndErasures();

    windows.flush();
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    boolean first = getRuntimeContext().getTaskInfo().getIndexOfThisSubtask() == 0;
    ViewState entry =
        new ViewState(
            clock.anchor(),
            maintenance.scannedAt(),
            revisions.snapshot(context.getCheckpointId()),
            first ? slots : Slots.NONE,
            format1Slots,
            retractions.snapshot(context.getCheckpointId()));
    state.update(List.of(entry.toBytes()));
  }

  @Override
  public void notifyCheckpointComplete(long checkpointId) throws Exception {
    super.notifyCheckpointComplete(checkpointId);
    revisions.checkpointComplete(checkpointId);
    Map<String, List<String>> answers = retractions.answers(checkpointId);
    if (role.ownsViews() && !mode.bounded()) {
      metadata.fetchRepairs(view.name(), groups, repairs::addAll);
      if (userColumn < 0) {
        metadata.exchangeRetractions(view.name(), answers, retractions::receive);
      }
    }
  }

  @Override
  public void close() throws Exception {
    if (metadata != null) {
      metadata.close();
    }
    super.close();
  }
}
