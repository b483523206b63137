package dev.footfall.pipeline.intake;

import dev.footfall.FootfallException;
import dev.footfall.config.Settings;
import dev.footfall.feature.Definitions;
import dev.footfall.feature.Outline;
import dev.footfall.feature.Plan;
import dev.footfall.feature.View;
import dev.footfall.pipeline.Footing;
import dev.footfall.pipeline.sink.Restarts;
import dev.footfall.pipeline.view.KeyGroups;
import dev.footfall.pipeline.view.ViewClock;
import dev.footfall.pipeline.view.WindowInput;
import dev.footfall.store.KeyRange;
import dev.footfall.store.Store;
import dev.footfall.store.StoredPipeline;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.function.Consumer;
import java.util.function.Function;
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
final class Fill implements AutoCloseable {
  private static final int RANGES_A_TASK = 4;

  private final Definitions definitions;
  private final TaskInfo task;
  private final ListState<byte[]> state;
  private final FillState restored;
  private final boolean fresh;
  private final Deque<FillPart> parts = new ConcurrentLinkedDeque<>();
  private final @Nullable FillReader reader;
  private final Counter rowsRead;
  private long newest = Long.MIN_VALUE;
  private boolean begun;
  private boolean ended;

  /** Stored events at or after {@code limit} enter no view. */
  Fill(
      Definitions definitions,
      Settings settings,
      Footing footing,
      long limit,
      OperatorStateStore store,
      RuntimeContext runtime)
      throws Exception {
    this.definitions = definitions;
    task = runtime.getTaskInfo();
    state = FillState.in(store);
    Map<String, Long> revisions = footing.ownsViews() ? revisions(settings) : Map.of();
    int tasks = task.getNumberOfParallelSubtasks();
    try {
      FillState before = FillState.read(state.get());
      fresh = before.outline() == null;
      Outline now = Outline.of(definitions);
      restored =
          fresh
              ? FillState.start(now, revisions, footing, RANGES_A_TASK * tasks)
              : before.revised(now, revisions, RANGES_A_TASK * tasks);
    } catch (FootfallException refusal) {
      throw new SuppressRestartsException(refusal);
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
                List.copyOf(parts), definitions, settings, limit, runtime.getUserCodeClassLoader());
  }

  /** Must come before the task's first record. This is the per-event path. */
  void begin(Consumer<UserInput> out) {
    if (!begun) {
      begun = true;
      signal(
          view ->
              new WindowInput.Begin(
                  "",
                  restored.revisions().getOrDefault(view.name(), 0L),
                  fresh,
                  restored.filling(view),
                  restored.clock()),
          out);
    }
  }

  /** Sends on a page, if one is ready. Returns whether there is more to come. */
  boolean turn(Consumer<UserInput> out) {
    begin(out);
    FillReader.Chunk chunk = reader == null ? null : reader.poll();
    if (chunk != null) {
      chunk.inputs().forEach(out);
      rowsRead.inc(chunk.rowsRead());
      newest = Math.max(newest, chunk.newest());
      FillPart part = parts.remove();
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
  long newest() {
    return newest;
  }

  /** The later of this clock and the one that the job was restored with. */
  ViewClock.Anchor later(ViewClock.Anchor clock) {
    return restored.clock().later(clock);
  }

  void snapshot(Map<Integer, Long> offsets, ViewClock.Anchor clock) throws Exception {
    boolean first = task.getIndexOfThisSubtask() == 0;
    // A partition may not have been handed to its task again yet.
    Map<Integer, Long> known = new TreeMap<>(first ? restored.offsets() : Map.of());
    offsets.forEach((partition, offset) -> known.merge(partition, offset, Math::max));
    FillState entry =
        new FillState(
            FillState.VERSION,
            first ? restored.outline() : null,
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

  private Map<String, Long> revisions(Settings settings) {
    try (Store store = Store.open(settings)) {
      Outline installed =
          store
              .catalog()
              .pipeline(definitions.pipeline())
              .map(StoredPipeline::outline)
              .orElse(null);
      if (installed != null
          && Plan.between(installed, Outline.of(definitions)).changes().stream()
              .anyMatch(change -> change.kind() != Plan.Kind.KEPT)) {
        throw new SuppressRestartsException(
            new FootfallException(
                "Other definitions have been installed for the pipeline '%s' since this job was submitted, so it must not write. Start the file that you want with `footfall run`."
                    .formatted(definitions.pipeline())));
      }
      return store.catalog().revisions(definitions.pipeline());
    } catch (FootfallException e) {
      throw Restarts.classify(e);
    }
  }
}
