package dev.footfall.pipeline.user;

import dev.footfall.config.Settings;
import dev.footfall.eval.ViewInput;
import dev.footfall.event.AnonymousUser;
import dev.footfall.event.DuplicateRule;
import dev.footfall.event.Event;
import dev.footfall.feature.Definitions;
import dev.footfall.history.TableHistory;
import dev.footfall.pipeline.row.KeyedTables;
import dev.footfall.pipeline.runtime.Counts;
import dev.footfall.pipeline.runtime.ErasedVersions;
import dev.footfall.pipeline.runtime.ErasureWatch;
import dev.footfall.pipeline.runtime.EvaluatedEvent;
import dev.footfall.pipeline.runtime.EventWrite;
import dev.footfall.pipeline.runtime.JobMetadata;
import dev.footfall.pipeline.runtime.JobRole;
import dev.footfall.pipeline.runtime.KeyGroups;
import dev.footfall.pipeline.runtime.Redactor;
import dev.footfall.pipeline.runtime.RunMode;
import dev.footfall.pipeline.runtime.RunReport;
import dev.footfall.pipeline.runtime.Signals;
import dev.footfall.pipeline.runtime.StartPosition;
import dev.footfall.pipeline.runtime.StoredVersions;
import dev.footfall.pipeline.runtime.UserInput;
import dev.footfall.pipeline.runtime.WindowInput;
import dev.footfall.pipeline.state.RowScan;
import dev.footfall.pipeline.wire.WireType;
import dev.footfall.schema.EventTable;
import dev.footfall.store.meta.Erasures;
import dev.footfall.time.Durations;
import dev.footfall.time.Step;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.ChainingStrategy;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.OutputTag;

/**
 * The operator that is keyed by user. It decides which events are accepted, and distributes them to
 * the event sink and the views.
 *
 * <p>Each {@link EvaluatedEvent} takes these steps in {@link #accept}:
 *
 * <ol>
 *   <li>The operator checks for new erasures, and waits if its copy of them is too old.
 *   <li>{@link Redactor} removes the ids of erased users from the event's other fields.
 *   <li>The event is dropped if its own user has been erased, or if {@link Deduplicator} finds that
 *       it is a duplicate. Both cases are counted as duplicates.
 *   <li>Each view that the event enters receives its input through a side output.
 *   <li>The event goes to the main output to be stored. The first event of each user, type and date
 *       is marked, so that the sink also writes an index row.
 * </ol>
 *
 * <p>A version of a keyed table is keyed by its primary key instead, and {@link KeyedTables} tells
 * the views what it changes.
 *
 * <p>A fill's records and signals only pass through on their way to a view, in {@link #forward}.
 * {@link UserMemory} holds each user's recent event ids and index rows.
 */
@SuppressWarnings("NullAway.Init") // Flink calls initializeState first.
public final class UserOperator extends AbstractStreamOperator<EventWrite>
    implements OneInputStreamOperator<UserInput, EventWrite>, BoundedOneInput {
  /** What a fill's events have seen through joins, for the sink to store with them. */
  public static final OutputTag<UserInput.Joined> JOINED =
      new OutputTag<>("joined", WireType.chained(UserInput.Joined.class));

  private static final long serialVersionUID = 1L;

  /**
   * How long an index row is remembered at most. A later event only causes the row to be written
   * again.
   */
  private static final Duration INDEX_MEMORY = Duration.ofDays(2);

  private static final int INDEX_SEED = 2;

  private final List<OutputTag<WindowInput>> views;
  private final List<Boolean> keyedByUser;
  private final Step days;

  private transient List<Signals> signals;
  private transient List<Deduplicator> duplicates;
  private transient UserMemory memory;
  private transient KeyedTables keyed;
  private transient Format1States format1;
  private transient Counts counts;
  private transient Counts.Count accepted;
  private transient Counts.Count duplicate;
  private transient List<Counts.Count> acceptedByTable;
  private transient List<Counts.Count> duplicateByTable;

  private final Settings settings;
  private final Definitions definitions;
  private final RunMode mode;
  private final JobRole role;
  private final StartPosition start;
  private final JobMetadata.Factory metadataFactory;
  private transient JobMetadata metadata;
  private transient ErasureWatch watch;
  private transient Erasures erasures;
  private transient List<Redactor> redactors;

  public UserOperator(
      Definitions definitions,
      Settings settings,
      RunMode mode,
      JobRole role,
      StartPosition start,
      JobMetadata.Factory metadataFactory) {
    this.mode = mode;
    this.settings = settings;
    this.role = role;
    this.start = start;
    this.metadataFactory = metadataFactory;
    this.definitions = definitions;
    views = IntStream.range(0, definitions.views().size()).mapToObj(UserOperator::view).toList();
    keyedByUser =
        definitions.views().stream().map(view -> definitions.isKeyedByUser(view)).toList();
    days = Step.of(Durations.DAY, definitions.zone());

    setChainingStrategy(ChainingStrategy.ALWAYS);
  }

  /** Returns the side output for the view at this index in the definitions. */
  public static OutputTag<WindowInput> view(int index) {
    return new OutputTag<>("view-" + index, WindowInput.TYPE);
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    metadata = metadataFactory.open(getRuntimeContext());
    Duration retention =
        Collections.max(
            definitions.tables().stream()
                .map(table -> Deduplicator.retention(DuplicateRule.of(table, settings)))
                .toList());
    memory = new UserMemory(context.getKeyedStateStore(), this, retention, role.hasTables());
    duplicates = new ArrayList<>();
    for (EventTable table : definitions.tables()) {
      duplicates.add(
          new Deduplicator(
              table,
              definitions.idOf(table),
              role,
              start.table(duplicates.size()),
              settings,
              memory,
              metadata.storedData()));
    }
    keyed =
        new KeyedTables(
            definitions,
            settings,
            mode.limit(),
            this,
            context,
            this::storedVersions,
            (input, view) -> forward(view, input));
    format1 =
        context.isRestored()
            ? Format1States.expire(context.getKeyedStateStore())
            : Format1States.NONE;
    signals =
        views.stream()
            .map(view -> new Signals(KeyGroups.of(getRuntimeContext().getTaskInfo())))
            .toList();

    counts = new Counts(context.getOperatorStateStore(), getRuntimeContext());
    accepted = counts.of(RunReport.ACCEPTED);
    duplicate = counts.of(RunReport.DUPLICATE);
    acceptedByTable = counts.byTable(definitions.tables(), RunReport.ACCEPTED);
    duplicateByTable = counts.byTable(definitions.tables(), RunReport.DUPLICATE);
    erasures = Erasures.NONE;
    redactors = redactors();
    watch = role.hasTables() ? metadata.watchErasures() : ErasureWatch.none();
  }

  @Override
  public void open() {
    if (role.hasTables() && !keyed.isEmpty()) {
      scheduleTidy();
    }
  }

  private void scheduleTidy() {
    long next = getProcessingTimeService().getCurrentProcessingTime() + RowScan.TICK_MILLIS;
    var unused = getProcessingTimeService().registerTimer(next, this::tidy);
  }

  private void tidy(long now) throws InterruptedException {
    long wall = System.currentTimeMillis();
    applyErasures(wall);
    // The views take no change before their opening signal.
    if (signals.stream().allMatch(Signals::hasBegun)) {
      keyed.tidy(wall);
      keyed.correct(
          now, version -> acceptVersion(redactors.get(version.table()).apply(version), wall));
    }
    scheduleTidy();
  }

  @Override
  public void endInput() throws InterruptedException {
    long wall = System.currentTimeMillis();
    applyErasures(wall);
    keyed.finishErasure(wall);
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpointId) throws Exception {
    applyErasures(System.currentTimeMillis());
    memory.flush();
    keyed.flush();
  }

  @Override
  public void close() throws Exception {
    if (metadata != null) {
      metadata.close();
    }
    super.close();
  }

  /** Checks for new erasures, and clears the state of this task's users who are being erased. */
  private void applyErasures(long wall) throws InterruptedException {
    Erasures now = watch.current(wall);
    if (now.differsFrom(erasures)) {
      erasures = now;
      redactors = redactors();

      KeyGroups own = KeyGroups.of(getRuntimeContext().getTaskInfo());
      Set<String> users = now.underWay().stream().filter(own::holds).collect(Collectors.toSet());
      memory.forget(users);
      keyed.erase(now);
      duplicates.forEach(Deduplicator::forgetStoredEvents);
      for (String user : users) {
        setCurrentKey(user);
        format1.clear();
      }
    }
  }

  private StoredVersions storedVersions(int table) {
    return new StoredVersions(
        new TableHistory(definitions.tables().get(table), start.table(table).history()),
        role,
        metadata.storedData());
  }

  private List<Redactor> redactors() {
    return Redactor.ofEachTable(definitions, settings, erasures, getUserCodeClassloader());
  }

  @Override
  public boolean hasKeyContext1() {
    // The key is set when the cache misses, not for each event.
    return false;
  }

  @Override
  public void processElement(StreamRecord<UserInput> element) throws Exception {
    if (element.getValue() instanceof UserInput.ForView forView) {
      forward(forView.view(), forView.input());
    } else if (element.getValue() instanceof UserInput.Start begin) {
      duplicates.get(begin.table()).begin(begin);
      keyed.begin(begin);
    } else if (element.getValue() instanceof UserInput.StoredRow row) {
      long wall = System.currentTimeMillis();
      applyErasures(wall);
      keyed.apply(row.version(), wall);
    } else if (element.getValue() instanceof UserInput.Joined joined) {
      output.collect(JOINED, new StreamRecord<>(joined));
    } else {
      accept((EvaluatedEvent) element.getValue());
    }
  }

  /**
   * Forwards a fill's record to a view. A signal arrives in many copies, so it is reduced to one
   * and then sent to each key group that this task feeds.
   */
  private void forward(int view, WindowInput input) {
    if (!(input instanceof WindowInput.Signal signal)) {
      output.collect(views.get(view), new StreamRecord<>(input));
    } else if (signals.get(view).takesEffect(signal)) {
      if (signal instanceof WindowInput.End) {
        keyed.endFill();
      }
      TaskInfo task = getRuntimeContext().getTaskInfo();
      boolean sameTask = keyedByUser.get(view);
      KeyGroups receivers = sameTask ? KeyGroups.of(task) : KeyGroups.of(task).all();
      int senders = sameTask ? 1 : task.getNumberOfParallelSubtasks();
      receivers
          .anchors()
          .forEach(
              anchor ->
                  output.collect(
                      views.get(view), new StreamRecord<WindowInput>(signal.to(anchor, senders))));
    }
  }

  private void accept(EvaluatedEvent original) throws Exception {
    long wall = System.currentTimeMillis();
    applyErasures(wall);
    // Redaction comes before the duplicate check, because the stored copies are redacted too.
    EvaluatedEvent evaluated = redactors.get(original.table()).apply(original);
    if (definitions.tables().get(evaluated.table()).keyed()) {
      acceptVersion(evaluated, wall);
      return;
    }
    if (erasures.covers(evaluated.user(), evaluated.knownSince())
        || duplicates.get(evaluated.table()).isDuplicate(evaluated, erasures, wall)) {
      count(evaluated, false);
      return;
    }
    count(evaluated, true);
    for (ViewInput each : evaluated.inputs()) {
      WindowInput input = new WindowInput.Live(each.input(), evaluated.waitingSince());
      output.collect(views.get(each.view()), new StreamRecord<>(input));
    }
    Event event = evaluated.event();
    if (event != null && role.emitsEvents()) {
      output.collect(
          new StreamRecord<>(
              new EventWrite(
                  evaluated.table(),
                  event,
                  !AnonymousUser.is(event.user())
                      && (needsIndexRow(event, wall) || wasRecentlyErased(event.user(), wall)))));
    }
  }

  private void acceptVersion(EvaluatedEvent evaluated, long wall) {
    Event version = keyed.apply(evaluated, wall);
    boolean erased =
        ErasedVersions.covers(
            erasures,
            Objects.requireNonNull(version.version()).owner(),
            ErasedVersions.knownSince(version, evaluated.waitingSince()));
    count(evaluated, !erased);

    Event stored =
        erased
            ? ErasedVersions.deletionFor(definitions.tables().get(evaluated.table()), version)
            : version;
    if (stored != null && role.emitsEvents()) {
      output.collect(new StreamRecord<>(new EventWrite(evaluated.table(), stored, false)));
    }
  }

  private void count(EvaluatedEvent evaluated, boolean isAccepted) {
    (isAccepted ? accepted : duplicate).increment();
    (isAccepted ? acceptedByTable : duplicateByTable).get(evaluated.table()).increment();
  }

  /**
   * Returns whether the user was erased within {@link #INDEX_MEMORY}. State from before the erasure
   * may still remember index rows that the erasure has deleted.
   */
  private boolean wasRecentlyErased(String user, long wall) {
    return erasures.covers(user, wall - INDEX_MEMORY.toMillis());
  }

  /** An index row's entry holds the wall time at which the row was written. */
  private boolean needsIndexRow(Event event, long wall) throws Exception {
    long hash = UserMemory.hash(event.type(), INDEX_SEED) + days.interval(event.time());
    long period = memory.period(event.time());
    long recent = wall - INDEX_MEMORY.toMillis();
    if (memory.contains(event.user(), period, hash, written -> written > recent)) {
      return false;
    }
    memory.add(event.user(), period, hash, wall, wall);
    return true;
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    counts.snapshot();
    keyed.snapshot();
  }
}
