package dev.footfall.pipeline.fill;

import dev.footfall.FootfallException;
import dev.footfall.config.Settings;
import dev.footfall.event.Limits;
import dev.footfall.event.Rejection;
import dev.footfall.feature.Branch;
import dev.footfall.feature.Definitions;
import dev.footfall.feature.Measure;
import dev.footfall.feature.View;
import dev.footfall.pipeline.runtime.JobMetadata;
import dev.footfall.pipeline.runtime.JobRole;
import dev.footfall.pipeline.runtime.KeyGroups;
import dev.footfall.pipeline.runtime.Restarts;
import dev.footfall.pipeline.runtime.StartPosition;
import dev.footfall.pipeline.runtime.TableStart;
import dev.footfall.pipeline.runtime.UserInput;
import dev.footfall.pipeline.runtime.ViewClock;
import dev.footfall.pipeline.runtime.WindowInput;
import dev.footfall.pipeline.source.LogPartition;
import dev.footfall.schema.Manifest;
import dev.footfall.schema.UpgradePlan;
import dev.footfall.store.hbase.KeyRange;
import dev.footfall.store.meta.Completeness;
import dev.footfall.store.meta.History;
import dev.footfall.store.meta.HistoryExtent;
import dev.footfall.store.meta.Offsets;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.OperatorStateStore;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.jspecify.annotations.Nullable;

/**
 * One intake task's part of a fill, which builds state from stored events after an upgrade or a
 * start without state.
 *
 * <p>On every start, each task computes the same {@link FillState} from the restored state and the
 * current definitions, and takes its share of the {@link FillSplit}s. A {@link FillReader} reads
 * them in the background, and the task emits their pages between live records. The unread rest of
 * each split is checkpointed, so every stored event counts exactly once.
 *
 * <p>The views learn of the fill through two signals: {@link WindowInput.Begin} before the task's
 * first record, and {@link WindowInput.End} after its last page. Both are sent even when there is
 * nothing to read.
 */
public final class Fill implements AutoCloseable {
  private static final int RANGES_PER_TASK = 4;

  private final Definitions definitions;
  private final JobRole role;
  private final StartPosition position;
  private final JobMetadata metadata;
  private final TaskInfo task;
  private final ListState<byte[]> state;
  private final FillState planned;
  private final boolean fresh;
  private final Deque<FillSplit> splits = new ConcurrentLinkedDeque<>();
  private final @Nullable FillReader reader;
  private final Counter rowsRead;
  private long newest = Long.MIN_VALUE;
  private boolean begun;
  private boolean ended;

  /**
   * Restores the state and starts reading. Stored events at or after {@code limit} enter no view.
   */
  public Fill(
      Definitions definitions,
      Settings settings,
      JobRole role,
      StartPosition position,
      JobMetadata metadata,
      long limit,
      OperatorStateStore store,
      RuntimeContext runtime)
      throws Exception {
    this.definitions = definitions;
    this.role = role;
    this.position = position;
    this.metadata = metadata;
    task = runtime.getTaskInfo();
    state = FillState.in(store);
    int tasks = task.getNumberOfParallelSubtasks();
    FillState before = read(state);
    fresh = before.manifest() == null;
    try {
      planned = role.ownsViews() ? planAsOwner(before) : plan(before, Map.of(), starts(before));
    } catch (FootfallException e) {
      throw Restarts.classify(e);
    }
    for (int i = task.getIndexOfThisSubtask(); i < planned.parts().size(); i += tasks) {
      splits.add(planned.parts().get(i));
    }
    MetricGroup metrics = runtime.getMetricGroup().addGroup("footfall");
    rowsRead = metrics.counter("history_rows_read");
    metrics.gauge("history_parts_left", (Gauge<Integer>) splits::size);
    reader =
        splits.isEmpty()
            ? null
            : FillReader.start(
                List.copyOf(splits),
                definitions,
                planned,
                settings,
                limit,
                metadata,
                runtime.getUserCodeClassLoader());
  }

  /**
   * Emits the opening signals on the first call, which must come before the task's first record.
   * This is the per-event path.
   */
  public void begin(Consumer<UserInput> out) {
    if (!begun) {
      begun = true;
      List<HistoryExtent> held = definitions.tableIds().stream().map(planned::held).toList();
      List<Boolean> filling = definitions.tableIds().stream().map(planned::reads).toList();
      for (String anchor : KeyGroups.of(task).all().anchors()) {
        for (int table = 0; table < held.size(); table++) {
          FillState.Source source = planned.source(definitions.tableIds().get(table));
          out.accept(
              new UserInput.Start(
                  anchor,
                  table,
                  held.get(table),
                  source.idsSince(),
                  source.storedUntil(),
                  filling.get(table)));
        }
      }
      signal(
          view ->
              new WindowInput.Begin(
                  "",
                  planned.revisions().getOrDefault(view.name(), 0L),
                  fresh || planned.adds(view),
                  planned.filling(view),
                  planned.clock()),
          out);
    }
  }

  /** Emits a page if one is ready, and returns whether more are to come. */
  public boolean emitPage(
      Consumer<UserInput> out, BiConsumer<Supplier<String>, Rejection> leftOut) {
    begin(out);
    FillReader.Page page = reader == null ? null : reader.poll();
    if (page != null) {
      page.inputs().forEach(out);
      page.leftOut()
          .forEach(
              event ->
                  leftOut.accept(() -> "the stored event at " + event.position(), event.cause()));
      rowsRead.inc(page.rowsRead());
      newest = Math.max(newest, page.newest());
      FillSplit split = splits.remove();
      KeyRange rest = page.rest();
      if (rest != null) {
        splits.addFirst(split.withRange(rest));
      }
    }
    if (splits.isEmpty() && !ended) {
      ended = true;
      signal(view -> new WindowInput.End("", 0), out);
    }
    return !ended;
  }

  /** Whether the next pages hold versions for the joins. They come before all other pages. */
  public boolean loadsVersions() {
    return splits.peek() instanceof FillSplit.Versions;
  }

  /** Returns the time of the newest stored event that has been emitted. */
  public long newest() {
    return newest;
  }

  /** Returns the later of this clock and the one that the job was restored with. */
  public ViewClock.Anchor laterClock(ViewClock.Anchor clock) {
    return planned.clock().later(clock);
  }

  public void snapshot(Map<LogPartition, Long> offsets, ViewClock.Anchor clock) throws Exception {
    boolean first = task.getIndexOfThisSubtask() == 0;
    // Keep the restored offsets, because the source may not have assigned every partition yet.
    Map<Integer, Map<Integer, Long>> known = new TreeMap<>(first ? planned.offsets() : Map.of());
    offsets.forEach(
        (at, offset) ->
            known.merge(
                definitions.tableIds().get(at.table()),
                Map.of(at.partition(), offset),
                Offsets::max));
    FillState entry =
        new FillState(
            FillState.VERSION,
            first ? planned.manifest() : null,
            first ? planned.sources() : Map.of(),
            known,
            laterClock(clock),
            first ? planned.revisions() : Map.of(),
            List.copyOf(splits),
            first ? planned.joins() : Set.of());
    state.update(List.of(entry.toBytes()));
  }

  @Override
  public void close() {
    if (reader != null) {
      reader.close();
    }
  }

  private void signal(Function<View, WindowInput.Signal> ofView, Consumer<UserInput> out) {
    List<String> anchors = KeyGroups.of(task).all().anchors();
    for (int view = 0; view < definitions.views().size(); view++) {
      WindowInput.Signal signal = ofView.apply(definitions.views().get(view));
      for (String anchor : anchors) {
        out.accept(
            new UserInput.ForView(
                anchor, view, signal.to(anchor, task.getNumberOfParallelSubtasks())));
      }
    }
  }

  private static FillState read(ListState<byte[]> state) throws Exception {
    try {
      return FillState.read(state.get());
    } catch (FootfallException refusal) {
      throw new SuppressRestartsException(refusal);
    }
  }

  /**
   * Plans the fill of a job that owns its views. It reads the history again, because the start
   * offsets may have moved since the job was submitted. It fails the job if other definitions have
   * been installed since then.
   */
  private FillState planAsOwner(FillState before) {
    List<FillPlanner.Start> starts = starts(before);
    Manifest installed = metadata.installedManifest().orElse(null);
    if (IntStream.range(0, starts.size())
            .anyMatch(
                i ->
                    !starts
                        .get(i)
                        .history()
                        .current()
                        .equals(position.table(i).history().current()))
        || (installed != null
            && UpgradePlan.between(installed, definitions.manifest()).changes().stream()
                .anyMatch(change -> change.kind() != UpgradePlan.Kind.KEPT))) {
      throw new SuppressRestartsException(
          new FootfallException(
              "Other definitions have been installed for the pipeline '%s' since this job was submitted, so it must not write. Start the file that you want with `footfall run`."
                  .formatted(definitions.pipeline())));
    }
    FillState next = plan(before, metadata.wantedRevisions(), starts);
    if (task.getIndexOfThisSubtask() == 0) {
      definitions.views().forEach(view -> recordGaps(view, starts));
    }
    return next;
  }

  /** Returns where each table starts, in the definitions' order. */
  private List<FillPlanner.Start> starts(FillState before) {
    List<FillPlanner.Start> starts = new ArrayList<>();
    for (int id : definitions.tableIds()) {
      TableStart submitted = position.table(starts.size());
      History history = role.ownsHistory() ? metadata.history(id) : submitted.history();
      Map<Integer, Long> next = role.ownsHistory() ? history.reader().start() : submitted.offsets();
      long storedUntil =
          next.equals(submitted.offsets())
              ? submitted.storedUntil()
              : System.currentTimeMillis() + Limits.FUTURE_MILLIS;
      if (before.has(id) && before.held(id).origin().equals(history.origin())) {
        next = Offsets.max(before.offsets(id), role.ownsHistory() ? next : Map.of());
      }
      starts.add(new FillPlanner.Start(history, next, storedUntil));
    }
    return starts;
  }

  /** Returns the state for this start, including the splits that all tasks together must read. */
  private FillState plan(
      FillState before, Map<String, Long> revisions, List<FillPlanner.Start> starts) {
    try {
      return new FillPlanner(
              definitions, before, RANGES_PER_TASK * task.getNumberOfParallelSubtasks())
          .plan(starts, revisions, position.clock());
    } catch (FootfallException refusal) {
      throw new SuppressRestartsException(refusal);
    }
  }

  /**
   * Tells readers which windows overlap records that were never read. A start without state also
   * discards the coverage that earlier fills recorded.
   */
  private void recordGaps(View view, List<FillPlanner.Start> starts) {
    Map<String, Long> completeFrom = new HashMap<>();
    for (Branch branch : view.branches()) {
      Completeness gaps =
          Completeness.ofGaps(starts.get(definitions.indexOf(branch.table())).history());
      for (int index : branch.terms().keySet()) {
        Measure measure = view.measures().get(index);
        completeFrom.merge(measure.fingerprint(), gaps.completeFrom(measure.window()), Math::max);
      }
    }
    metadata.recordGaps(view.name(), completeFrom);
    if (fresh) {
      metadata.resetCoverage(view.name(), view.fingerprints(), FillPlanner.fillId(starts));
    }
  }
}
