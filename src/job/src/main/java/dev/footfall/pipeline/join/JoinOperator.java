package dev.footfall.pipeline.join;

import dev.footfall.config.Settings;
import dev.footfall.eval.EventEvaluator;
import dev.footfall.event.Event;
import dev.footfall.feature.Definitions;
import dev.footfall.history.TableHistory;
import dev.footfall.pipeline.runtime.Counts;
import dev.footfall.pipeline.runtime.ErasureWatch;
import dev.footfall.pipeline.runtime.EvaluatedEvent;
import dev.footfall.pipeline.runtime.IncompleteVersions;
import dev.footfall.pipeline.runtime.JobMetadata;
import dev.footfall.pipeline.runtime.JobRole;
import dev.footfall.pipeline.runtime.JoinInput;
import dev.footfall.pipeline.runtime.JoinProgress;
import dev.footfall.pipeline.runtime.JoinStages;
import dev.footfall.pipeline.runtime.KeyGroups;
import dev.footfall.pipeline.runtime.LeftOutLog;
import dev.footfall.pipeline.runtime.Lookups;
import dev.footfall.pipeline.runtime.Redactor;
import dev.footfall.pipeline.runtime.RunMode;
import dev.footfall.pipeline.runtime.StartPosition;
import dev.footfall.pipeline.runtime.StoredVersions;
import dev.footfall.pipeline.runtime.UserInput;
import dev.footfall.pipeline.runtime.WindowInput;
import dev.footfall.pipeline.state.RowScan;
import dev.footfall.pipeline.state.RowState;
import dev.footfall.schema.EventTable;
import dev.footfall.store.hbase.StoreSettings;
import dev.footfall.store.meta.Erasures;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.metrics.Counter;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.ChainingStrategy;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/**
 * One of the {@link JoinStages}, between the intake and the user operator. It is keyed by the
 * primary key of a joined table.
 *
 * <ul>
 *   <li>A version enters its {@link JoinedTable}, and goes on to be stored.
 *   <li>An event gets its key's version as of its time, from an {@link EventJoiner}.
 *   <li>{@link StageSignals} passes on the signals, and tells the source how far the versions are.
 *   <li>Any other record only passes through.
 * </ul>
 */
@SuppressWarnings("NullAway.Init") // Flink calls initializeState first.
public final class JoinOperator extends AbstractStreamOperator<UserInput>
    implements OneInputStreamOperator<UserInput, UserInput> {
  private static final long serialVersionUID = 1L;

  private final Definitions definitions;
  private final int stage;
  private final Settings settings;
  private final RunMode mode;
  private final JobRole role;
  private final StartPosition position;
  private final JobMetadata.Factory metadataFactory;
  private final String progressName;

  private transient JobMetadata metadata;
  private transient JoinProgress progress;
  private transient StageSignals signals;
  private transient Consumer<UserInput> downstream;
  private transient boolean last;
  private transient Counts counts;
  private transient Counter late;
  private transient ListState<String> savedNames;
  private transient List<String> stateNames;
  private transient ErasureWatch watch;
  private transient Erasures erasures;

  // These are by the table's index in the definitions.
  private transient List<EventEvaluator> evaluators;
  private transient List<Redactor> redactors;
  private transient Map<Integer, JoinedTable> versions;
  private transient Map<Integer, EventJoiner> joiners;

  public JoinOperator(
      Definitions definitions,
      int stage,
      Settings settings,
      RunMode mode,
      JobRole role,
      StartPosition position,
      JobMetadata.Factory metadataFactory,
      String progressName) {
    this.definitions = definitions;
    this.stage = stage;
    this.settings = settings;
    this.mode = mode;
    this.role = role;
    this.position = position;
    this.metadataFactory = metadataFactory;
    this.progressName = progressName;
    setChainingStrategy(ChainingStrategy.ALWAYS);
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    metadata = metadataFactory.open(getRuntimeContext());
    counts = new Counts(context.getOperatorStateStore(), getRuntimeContext());
    evaluators =
        definitions.tables().stream()
            .map(
                table -> new EventEvaluator(definitions, table, settings, getUserCodeClassloader()))
            .toList();

    RowState.Host host = RowState.Host.of(context.getKeyedStateStore(), this, settings);
    late = getMetricGroup().addGroup("footfall").counter("late_versions");
    versions = new HashMap<>();
    stateNames = new ArrayList<>();
    for (int index : JoinStages.tablesAt(definitions, stage)) {
      EventTable table = definitions.tables().get(index);
      String name = JoinStages.stateName(definitions, stage, table);
      stateNames.add(name);
      versions.put(
          index,
          new JoinedTable(
              table,
              evaluators.get(index).decoder(),
              new RowState(host, name),
              new IncompleteVersions(
                  new StoredVersions(
                      new TableHistory(table, position.table(index).history()),
                      role,
                      metadata.storedData()),
                  definitions.idOf(table),
                  context.getOperatorStateStore(),
                  KeyGroups.of(getRuntimeContext().getTaskInfo())),
              StoreSettings.versionRetention(settings).toMillis(),
              late));
    }

    savedNames =
        context
            .getOperatorStateStore()
            .getUnionListState(new ListStateDescriptor<>("tables", Types.STRING));
    for (String name : savedNames.get()) {
      if (!stateNames.contains(name)) {
        RowState.drop(host, name);
      }
    }
  }

  @Override
  public void open() {
    LeftOutLog leftOut = new LeftOutLog(counts, getRuntimeContext());
    joiners = new HashMap<>();
    for (int index = 0; index < definitions.tables().size(); index++) {
      EventTable table = definitions.tables().get(index);
      if (stage < table.joins().size()) {
        int keyed = definitions.indexOf(table.joins().get(stage).table().name());
        joiners.put(
            index,
            new EventJoiner(
                table,
                stage,
                Objects.requireNonNull(versions.get(keyed)),
                new Lookups(table, getUserCodeClassloader()),
                evaluators.get(index),
                mode.limit(),
                leftOut));
      }
    }

    last = stage + 1 == JoinStages.count(definitions);
    downstream = input -> output.collect(new StreamRecord<>(input));
    progress = new JoinProgress(progressName, getRuntimeContext(), metadata);
    signals =
        new StageSignals(getRuntimeContext().getTaskInfo(), downstream, last ? progress : null);
    erasures = Erasures.NONE;
    redactors = Redactor.ofEachTable(definitions, settings, erasures, getUserCodeClassloader());
    watch = role.hasTables() ? metadata.watchErasures() : ErasureWatch.none();
    if (role.hasTables()) {
      scheduleTidy();
    }
  }

  /** Returns how many versions have come too late for an event since the task started. */
  public long lateVersions() {
    return late.getCount();
  }

  @Override
  public boolean hasKeyContext1() {
    // The key is set when the cache misses, not for each event.
    return false;
  }

  @Override
  public void processElement(StreamRecord<UserInput> element) throws InterruptedException {
    UserInput input = element.getValue();
    long wall = System.currentTimeMillis();
    applyErasures(wall);
    if (input instanceof JoinInput.Lookup event) {
      Objects.requireNonNull(joiners.get(event.evaluated().table())).join(event, downstream);
    } else if (input instanceof JoinInput.Version version) {
      add(version, wall);
    } else if (input instanceof JoinInput.Progress reached) {
      signals.progress(reached, wall);
      if (signals.hasStoredVersions()) {
        versions.values().forEach(table -> table.incomplete().stored().endFill());
      }
    } else if (input instanceof UserInput.Start start) {
      signals.start(start);
      Optional.ofNullable(versions.get(start.table()))
          .ifPresent(table -> table.incomplete().stored().begin(start));
    } else if (input instanceof UserInput.ForView forView
        && forView.input() instanceof WindowInput.Signal signal) {
      signals.signal(forView.view(), signal);
    } else {
      downstream.accept(input);
    }
  }

  private void add(JoinInput.Version original, long wall) {
    EvaluatedEvent evaluated =
        redactors.get(original.evaluated().table()).apply(original.evaluated());
    JoinInput.Version version =
        new JoinInput.Version(evaluated, original.appendedAt(), original.stored());
    JoinedTable table = versions.get(evaluated.table());
    Event received = Objects.requireNonNull(evaluated.event());
    if (table != null) {
      Event settled = table.add(version, wall);
      boolean changed =
          settled.time() != received.time()
              || !Objects.requireNonNull(received.version()).unchanged().isEmpty();
      EventEvaluator evaluator = evaluators.get(evaluated.table());
      evaluated =
          evaluated.with(settled, changed ? evaluator.inputsOf(settled) : evaluated.inputs());
    }

    if (!last) {
      downstream.accept(new JoinInput.Version(evaluated, version.appendedAt(), version.stored()));
    } else if (!version.stored()) {
      downstream.accept(evaluated);
    }
  }

  private void correct(int table, Event version, long wall) {
    EvaluatedEvent evaluated =
        EvaluatedEvent.of(table, version, evaluators.get(table).inputsOf(version));
    add(new JoinInput.Version(evaluated, 0, false), wall);
  }

  private void applyErasures(long wall) throws InterruptedException {
    Erasures now = watch.current(wall);
    if (now.differsFrom(erasures)) {
      erasures = now;
      redactors = Redactor.ofEachTable(definitions, settings, now, getUserCodeClassloader());
      versions.values().forEach(table -> table.erase(now));
    }
  }

  private void scheduleTidy() {
    long next = getProcessingTimeService().getCurrentProcessingTime() + RowScan.TICK_MILLIS;
    var unused = getProcessingTimeService().registerTimer(next, this::tidy);
  }

  private void tidy(long now) throws InterruptedException {
    long wall = System.currentTimeMillis();
    applyErasures(wall);
    versions.values().forEach(table -> table.scan().turn(wall));
    // The views take no change before their opening signal.
    if (signals.hasBegun(definitions.views().size())) {
      versions.forEach(
          (index, table) ->
              table.incomplete().retry(now, version -> correct(index, version, wall)));
    }
    scheduleTidy();
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpointId) {
    versions.values().forEach(JoinedTable::flush);
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    counts.snapshot();
    for (JoinedTable table : versions.values()) {
      table.incomplete().snapshot();
    }
    savedNames.update(
        getRuntimeContext().getTaskInfo().getIndexOfThisSubtask() == 0 ? stateNames : List.of());
  }

  @Override
  public void close() throws Exception {
    if (progress != null) {
      progress.close();
    }
    if (metadata != null) {
      metadata.close();
    }
    super.close();
  }
}
