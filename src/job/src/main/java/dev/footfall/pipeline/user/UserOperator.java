package dev.footfall.pipeline.user;

import dev.footfall.config.Settings;
import dev.footfall.event.Event;
import dev.footfall.feature.Definitions;
import dev.footfall.pipeline.runtime.Counts;
import dev.footfall.pipeline.runtime.ErasureWatch;
import dev.footfall.pipeline.runtime.EvaluatedEvent;
import dev.footfall.pipeline.runtime.EventWrite;
import dev.footfall.pipeline.runtime.JobMetadata;
import dev.footfall.pipeline.runtime.JobRole;
import dev.footfall.pipeline.runtime.KeyGroups;
import dev.footfall.pipeline.runtime.Redactor;
import dev.footfall.pipeline.runtime.RunReport;
import dev.footfall.pipeline.runtime.Signals;
import dev.footfall.pipeline.runtime.StartPosition;
import dev.footfall.pipeline.runtime.UserInput;
import dev.footfall.pipeline.runtime.WindowInput;
import dev.footfall.store.meta.Erasures;
import dev.footfall.time.Durations;
import dev.footfall.time.Step;
import dev.footfall.window.AggregateInput;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.ChainingStrategy;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.OutputTag;

/**
 * The stage keyed by user. It drops duplicates and erased users' events, marks each user's first
 * event of a type and date for the index, and hands every view its part.
 */
@SuppressWarnings("NullAway.Init") // Flink calls initializeState first.
public final class UserOperator extends AbstractStreamOperator<EventWrite>
    implements OneInputStreamOperator<UserInput, EventWrite> {
  private static final long serialVersionUID = 1L;

  /** An event that is later than this only has its index row written again. */
  private static final Duration INDEX_MEMORY = Duration.ofDays(2);

  private static final int RECENT_INDEX_ROWS = 1 << 14;

  private record IndexRow(String user, String type, long day) {}

  private final List<OutputTag<WindowInput>> views;
  private final List<Boolean> keyedByUser;
  private final Step days;

  private transient List<Signals> signals;
  private transient Deduplicator duplicates;
  private transient TtlSetState indexed;

  /** Spares the state a read for the later events of a session. */
  private transient IndexRow[] recentlyIndexed;

  private transient Counts counts;
  private transient Counts.Count accepted;
  private transient Counts.Count duplicate;

  private final Settings settings;
  private final Definitions definitions;
  private final JobRole role;
  private final StartPosition start;
  private final JobMetadata.Factory metadataFactory;
  private transient JobMetadata metadata;
  private transient ErasureWatch watch;
  private transient Erasures erasures;
  private transient Redactor redactor;

  public UserOperator(
      Definitions definitions,
      Settings settings,
      JobRole role,
      StartPosition start,
      JobMetadata.Factory metadataFactory) {
    this.settings = settings;
    this.role = role;
    this.start = start;
    this.metadataFactory = metadataFactory;
    this.definitions = definitions;
    views = IntStream.range(0, definitions.views().size()).mapToObj(UserOperator::view).toList();
    keyedByUser =
        definitions.views().stream().map(view -> view.isKeyedByUser(definitions.events())).toList();
    days = Step.of(Durations.DAY, definitions.events().zone());

    setChainingStrategy(ChainingStrategy.ALWAYS);
  }

  /** The output for the view at a place in the definitions. */
  public static OutputTag<WindowInput> view(int index) {
    return new OutputTag<>("view-" + index, WindowInput.TYPE);
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    metadata = metadataFactory.open(getRuntimeContext());
    duplicates =
        new Deduplicator(
            definitions.events(),
            role,
            start,
            settings,
            context.getKeyedStateStore(),
            this,
            metadata.storedData());
    if (context.isRestored()) {
      // Savepoint format 1 has ids without their times. Flink lets them expire only if they are
      // claimed.
      var unused = new TtlSetState(context.getKeyedStateStore(), "event-ids", Duration.ofMillis(1));
    }
    indexed = new TtlSetState(context.getKeyedStateStore(), "index-rows", INDEX_MEMORY);
    signals =
        views.stream()
            .map(view -> new Signals(KeyGroups.of(getRuntimeContext().getTaskInfo())))
            .toList();
    recentlyIndexed = new IndexRow[RECENT_INDEX_ROWS];
    counts = new Counts(context.getOperatorStateStore(), getRuntimeContext());
    accepted = counts.of(RunReport.ACCEPTED);
    duplicate = counts.of(RunReport.DUPLICATE);
    erasures = Erasures.NONE;
    redactor = new Redactor(definitions, settings, erasures, getUserCodeClassloader());
    watch = role.hasTables() ? metadata.watchErasures() : ErasureWatch.none();
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpointId) throws InterruptedException {
    heedErasures(System.currentTimeMillis());
  }

  @Override
  public void close() throws Exception {
    if (metadata != null) {
      metadata.close();
    }
    super.close();
  }

  private void heedErasures(long wall) throws InterruptedException {
    Erasures now = watch.current(wall);
    if (now.differsFrom(erasures)) {
      erasures = now;
      redactor = new Redactor(definitions, settings, erasures, getUserCodeClassloader());
      Arrays.fill(recentlyIndexed, null);
      KeyGroups own = KeyGroups.of(getRuntimeContext().getTaskInfo());
      List<String> users = now.underWay().stream().filter(own::holds).toList();
      duplicates.forget(users);
      for (String user : users) {
        setCurrentKey(user);
        indexed.clear();
      }
    }
  }

  @Override
  public boolean hasKeyContext1() {
    // Most events touch no state here, so the key is set only for those that do.
    return false;
  }

  @Override
  public void processElement(StreamRecord<UserInput> element) throws Exception {
    if (element.getValue() instanceof UserInput.ForView forView) {
      pass(forView.view(), forView.input());
    } else if (element.getValue() instanceof UserInput.Start begin) {
      duplicates.begin(begin);
    } else {
      accept((EvaluatedEvent) element.getValue());
    }
  }

  private void pass(int view, WindowInput input) {
    if (!(input instanceof WindowInput.Signal signal)) {
      output.collect(views.get(view), new StreamRecord<>(input));
    } else if (signals.get(view).counts(signal)) {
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

  private void accept(EvaluatedEvent read) throws Exception {
    long wall = System.currentTimeMillis();
    heedErasures(wall);
    // Before the search for duplicates, since the stored copies have been redacted too.
    EvaluatedEvent admitted = redactor.apply(read);
    if (erasures.covers(admitted.user(), admitted.knownSince())
        || duplicates.isDuplicate(admitted, erasures, wall)) {
      duplicate.increment();
      return;
    }
    accepted.increment();
    for (int i = 0; i < views.size(); i++) {
      AggregateInput contribution = admitted.contributions()[i];
      if (contribution != null) {
        WindowInput input = new WindowInput.Live(contribution, admitted.waitingSince());
        output.collect(views.get(i), new StreamRecord<>(input));
      }
    }
    Event event = admitted.event();
    if (event != null && role.emitsEvents()) {
      output.collect(
          new StreamRecord<>(
              new EventWrite(event, needsIndexRow(event) || wasLatelyErased(event.user(), wall))));
    }
  }

  /** State from before the erasure may remember index rows that it has deleted. */
  private boolean wasLatelyErased(String user, long wall) {
    return erasures.covers(user, wall - INDEX_MEMORY.toMillis());
  }

  private boolean needsIndexRow(Event event) throws Exception {
    IndexRow row = new IndexRow(event.user(), event.type(), days.cell(event.time()));
    int place = row.hashCode() & (RECENT_INDEX_ROWS - 1);
    if (row.equals(recentlyIndexed[place])) {
      return false;
    }
    recentlyIndexed[place] = row;
    setCurrentKey(event.user());
    return indexed.add(row.day() + " " + row.type());
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    counts.snapshot();
  }
}
