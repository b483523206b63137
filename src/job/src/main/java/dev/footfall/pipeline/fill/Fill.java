package dev.footfall.pipeline.fill;

import dev.footfall.FootfallException;
import dev.footfall.config.Settings;
import dev.footfall.event.Limits;
import dev.footfall.event.Rejection;
import dev.footfall.feature.Definitions;
import dev.footfall.feature.Measure;
import dev.footfall.feature.View;
import dev.footfall.pipeline.runtime.JobMetadata;
import dev.footfall.pipeline.runtime.JobRole;
import dev.footfall.pipeline.runtime.KeyGroups;
import dev.footfall.pipeline.runtime.Restarts;
import dev.footfall.pipeline.runtime.StartPosition;
import dev.footfall.pipeline.runtime.UserInput;
import dev.footfall.pipeline.runtime.ViewClock;
import dev.footfall.pipeline.runtime.WindowInput;
import dev.footfall.schema.Manifest;
import dev.footfall.schema.UpgradePlan;
import dev.footfall.store.hbase.KeyRange;
import dev.footfall.store.meta.Completeness;
import dev.footfall.store.meta.History;
import dev.footfall.store.meta.HistoryExtent;
import dev.footfall.store.meta.Offsets;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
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
 * One intake task's share in an upgrade or a start with no state. Its parts are read in the
 * background and sent on between live records, and how far each has come is checkpointed with them,
 * so every stored event counts once.
 */
public final class Fill implements AutoCloseable {
  private static final int RANGES_A_TASK = 4;

  private final Definitions definitions;
  private final JobRole role;
  private final StartPosition position;
  private final JobMetadata metadata;
  private final TaskInfo task;
  private final ListState<byte[]> state;
  private final FillState restored;
  private final boolean fresh;
  private final Deque<FillSplit> parts = new ConcurrentLinkedDeque<>();
  private final @Nullable FillReader reader;
  private final Counter rowsRead;
  private long newest = Long.MIN_VALUE;
  private boolean begun;
  private boolean ended;

  /** Stored events at or after {@code limit} enter no view. */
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
    fresh = before.outline() == null;
    try {
      restored =
          role.ownsViews() ? planAsOwner(before) : plan(before, Map.of(), position.history());
    } catch (FootfallException e) {
      throw Restarts.classify(e);
    }
    for (int i = task.getIndexOfThisSubtask(); i < restored.parts().size(); i += tasks) {
      parts.add(restored.parts().get(i));
    }
    MetricGroup metrics = runtime.getMetricGroup().addGroup("footfall");
    rowsRead = metrics.counter("history_rows_read");
    metrics.gauge("history_parts_left", (Gauge<Integer>) parts::size);
    reader =
        parts.isEmpty()
            ? null
            : FillReader.start(
                List.copyOf(parts),
                definitions,
                source().history(),
                settings,
                limit,
                metadata,
                runtime.getUserCodeClassLoader());
  }

  /** Must come before the task's first record. This is the per-event path. */
  public void begin(Consumer<UserInput> out) {
    if (!begun) {
      begun = true;
      FillState.Source source = source();
      HistoryExtent held = restored.held();
      KeyGroups.of(task)
          .all()
          .anchors()
          .forEach(
              anchor ->
                  out.accept(
                      new UserInput.Start(anchor, held, source.idsSince(), source.storedUntil())));
      signal(
          view ->
              new WindowInput.Begin(
                  "",
                  restored.revisions().getOrDefault(view.name(), 0L),
                  fresh || restored.adds(view),
                  restored.filling(view),
                  restored.clock()),
          out);
    }
  }

  /** Sends on a page, if one is ready. Returns whether there is more to come. */
  public boolean turn(Consumer<UserInput> out, BiConsumer<Supplier<String>, Rejection> leftOut) {
    begin(out);
    FillReader.Chunk chunk = reader == null ? null : reader.poll();
    if (chunk != null) {
      chunk.inputs().forEach(out);
      chunk
          .leftOut()
          .forEach(
              event ->
                  leftOut.accept(() -> "the stored event at " + event.position(), event.cause()));
      rowsRead.inc(chunk.rowsRead());
      newest = Math.max(newest, chunk.newest());
      FillSplit part = parts.remove();
      KeyRange rest = chunk.rest();
      if (rest != null) {
        parts.addFirst(part.over(rest));
      }
    }
    if (parts.isEmpty() && !ended) {
      ended = true;
      signal(view -> new WindowInput.End("", 0), out);
    }
    return !ended;
  }

  /** The time of the newest stored event that has been sent on. */
  public long newest() {
    return newest;
  }

  /** The later of this clock and the one that the job was restored with. */
  public ViewClock.Anchor later(ViewClock.Anchor clock) {
    return restored.clock().later(clock);
  }

  public void snapshot(Map<Integer, Long> offsets, ViewClock.Anchor clock) throws Exception {
    boolean first = task.getIndexOfThisSubtask() == 0;
    // A partition may not have been handed to its task again yet.
    Map<Integer, Long> known = new TreeMap<>(first ? restored.offsets() : Map.of());
    offsets.forEach((partition, offset) -> known.merge(partition, offset, Math::max));
    FillState entry =
        new FillState(
            FillState.VERSION,
            first ? restored.outline() : null,
            first ? restored.source() : null,
            known,
            later(clock),
            first ? restored.revisions() : Map.of(),
            List.copyOf(parts));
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

  private FillState.Source source() {
    return Objects.requireNonNull(restored.source());
  }

  private static FillState read(ListState<byte[]> state) throws Exception {
    try {
      return FillState.read(state.get());
    } catch (FootfallException refusal) {
      throw new SuppressRestartsException(refusal);
    }
  }

  /** For a job that owns its views. Its start may have moved since it was submitted. */
  private FillState planAsOwner(FillState before) {
    History history = role.ownsHistory() ? metadata.history() : position.history();
    Manifest installed = metadata.installedManifest().orElse(null);
    if (!history.current().equals(position.history().current())
        || (installed != null
            && UpgradePlan.between(installed, definitions.manifest()).changes().stream()
                .anyMatch(change -> change.kind() != UpgradePlan.Kind.KEPT))) {
      throw new SuppressRestartsException(
          new FootfallException(
              "Other definitions have been installed for the pipeline '%s' since this job was submitted, so it must not write. Start the file that you want with `footfall run`."
                  .formatted(definitions.pipeline())));
    }
    FillState next = plan(before, metadata.wantedRevisions(), history);
    if (task.getIndexOfThisSubtask() == 0) {
      definitions.views().forEach(view -> recordGaps(view, history));
    }
    return next;
  }

  private FillState plan(FillState before, Map<String, Long> revisions, History history) {
    Manifest now = definitions.manifest();
    int ranges = RANGES_A_TASK * task.getNumberOfParallelSubtasks();
    Map<Integer, Long> start = role.ownsHistory() ? history.reader().start() : position.offsets();
    if (fresh) {
      long wall = System.currentTimeMillis();
      long storedUntil =
          start.equals(position.offsets()) ? position.storedUntil() : wall + Limits.FUTURE_MILLIS;
      return FillState.start(
          now,
          revisions,
          new FillState.Source(history, wall, storedUntil),
          start,
          position.clock(),
          ranges);
    }
    if (before.held().origin().equals(history.origin())) {
      start = Offsets.max(before.offsets(), role.ownsHistory() ? start : Map.of());
    }
    try {
      return before.revised(now, revisions, history, start, ranges);
    } catch (FootfallException refusal) {
      throw new SuppressRestartsException(refusal);
    }
  }

  /**
   * Tells readers which windows reach over records that were never read. A start with no state also
   * voids what earlier fills found.
   */
  private void recordGaps(View view, History history) {
    Completeness gaps = Completeness.ofGaps(history);
    metadata.recordGaps(
        view.name(),
        view.measures().stream()
            .collect(
                Collectors.toMap(
                    Measure::fingerprint, measure -> gaps.completeFrom(measure.window()))));
    if (fresh) {
      metadata.resetCoverage(
          view.name(),
          view.measures().stream().map(Measure::fingerprint).toList(),
          history.reader().startedAt());
    }
  }
}
