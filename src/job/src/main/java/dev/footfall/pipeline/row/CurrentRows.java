package dev.footfall.pipeline.row;

import dev.footfall.eval.EventEvaluator;
import dev.footfall.eval.ViewInput;
import dev.footfall.event.Event;
import dev.footfall.event.Version;
import dev.footfall.pipeline.runtime.ErasedVersions;
import dev.footfall.pipeline.runtime.EvaluatedEvent;
import dev.footfall.pipeline.runtime.IncompleteVersions;
import dev.footfall.pipeline.runtime.WindowInput;
import dev.footfall.pipeline.state.RowScan;
import dev.footfall.pipeline.state.RowState;
import dev.footfall.pipeline.wire.Texts;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.Profile;
import dev.footfall.store.meta.Erasures;
import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import dev.footfall.window.AggregateInput;
import dev.footfall.window.RowChange;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the current row of each of one task's keys of a keyed table, and tells the views when it is
 * replaced. A version that is not the newest changes nothing, and neither does one that comes
 * again. A log may therefore be sent twice, and a fill may overlap it. This is the per-event path.
 */
final class CurrentRows {
  private static final byte[] NOTHING = {};

  private record ViewKey(int view, String key) {}

  private final EventTable table;
  private final RowState state;

  /** The order of each key's newest version that is past the limit, if the run has a limit. */
  private final @Nullable RowState ahead;

  private final IncompleteVersions incomplete;
  private final RowLayouts layouts;
  private final EventEvaluator evaluator;
  private final KeyedTables.Context context;
  private final LongValues longValues;
  private final RowScan scan;
  private final ByteWriter bytes = new ByteWriter();
  private final Map<ViewKey, List<RowChange.Part>> parts = new LinkedHashMap<>();
  private Erasures erasures = Erasures.NONE;

  CurrentRows(
      EventTable table,
      RowState state,
      @Nullable RowState ahead,
      IncompleteVersions incomplete,
      RowLayouts layouts,
      EventEvaluator evaluator,
      KeyedTables.Context context) {
    this.table = table;
    this.state = state;
    this.ahead = ahead;
    this.incomplete = incomplete;
    this.layouts = layouts;
    this.evaluator = evaluator;
    this.context = context;
    longValues = new LongValues(table);
    scan = new RowScan(state, this::tidy);
  }

  RowLayouts layouts() {
    return layouts;
  }

  RowScan scan() {
    return scan;
  }

  IncompleteVersions incomplete() {
    return incomplete;
  }

  void flush() {
    state.flush();
    if (ahead != null) {
      ahead.flush();
    }
  }

  void erase(Erasures now) {
    erasures = now;
    incomplete.erase(now);
    if (ErasedVersions.mayHaveOwners(table)) {
      scan.hurry();
    }
  }

  /** Applies a version, and returns it with its final time and all its columns. */
  Event apply(EvaluatedEvent evaluated, long wall) {
    String key = evaluated.user();
    byte[] saved = state.get(key, key);
    CurrentRow old = saved == null ? null : CurrentRow.read(saved);

    Event received = Objects.requireNonNull(evaluated.event());
    // A version that enters no view still decides the time of a snapshot that follows it.
    byte[] later = ahead == null ? null : ahead.get(key, key);
    Event version =
        incomplete.stored().timed(received, later != null || old == null ? later : old.order());
    List<ViewInput> inputs = evaluated.inputs();
    if (!Objects.requireNonNull(version.version()).unchanged().isEmpty()) {
      version =
          incomplete.completed(
              version,
              old == null ? Map.of() : longValues.read(old.longValues()),
              old == null ? null : old.order());
      inputs = evaluator.inputsOf(version);
    } else if (version.time() != received.time()) {
      inputs = evaluator.inputsOf(version);
    }

    byte[] order = version.order();
    if (ahead != null && version.time() >= context.limit()) {
      if (later == null || Arrays.compareUnsigned(order, later) > 0) {
        ahead.put(key, key, order, wall);
      }
    } else if (old == null || Arrays.compareUnsigned(order, old.order()) >= 0) {
      long knownSince = ErasedVersions.knownSince(version, evaluated.waitingSince());
      Version its = Objects.requireNonNull(version.version());
      if (ErasedVersions.covers(erasures, its.owner(), knownSince)) {
        erase(key, old, order, its.owner(), wall);
      } else {
        CurrentRow row =
            new CurrentRow(
                order,
                its.deleted() ? wall : 0,
                knownSince,
                its.owner(),
                longValues.write(version.values()),
                layouts.current(),
                encode(inputs));
        replace(old, row, inputs, evaluated.waitingSince());
        state.put(key, key, row.write(bytes.clear()), wall);
      }
    }
    return version;
  }

  /** Passes on the versions that have gained long values which they lacked. */
  void correct(int index, long now, Consumer<EvaluatedEvent> out) {
    incomplete.retry(
        now, version -> out.accept(EvaluatedEvent.of(index, version, evaluator.inputsOf(version))));
  }

  private byte[] encode(List<ViewInput> inputs) {
    bytes.clear();
    for (ViewInput each : inputs) {
      Texts.write(each.input().key(), bytes.writeUnsigned(layouts.place(each)));
      each.input().write(bytes);
    }
    return bytes.toArray();
  }

  private void replace(
      @Nullable CurrentRow old, CurrentRow row, List<ViewInput> inputs, long waitingSince) {
    // An erasure may have dropped the old row from the views, so that an equal one must enter.
    if (old != null
        && old.layout() == row.layout()
        && Arrays.equals(old.inputs(), row.inputs())
        && erasures.latest() <= Math.min(old.knownSince(), row.knownSince())) {
      return;
    }
    if (old != null) {
      addLeaving(old);
    }
    for (ViewInput each : inputs) {
      add(each.view(), new RowChange.Part(each.input(), true, null, row.knownSince()));
    }
    emit(Version.timeOf(row.order()), waitingSince);
  }

  private void addLeaving(CurrentRow old) {
    for (ByteReader in = ByteReader.of(old.inputs()); in.hasMore(); ) {
      int place = in.readCount();
      RowLayouts.Counted counted =
          layouts.read(old.layout(), place, AggregateInput.read(Texts.read(in), in));
      if (counted != null) {
        add(
            counted.view(),
            new RowChange.Part(counted.input(), false, counted.measures(), old.knownSince()));
      }
    }
  }

  private void add(int view, RowChange.Part part) {
    parts
        .computeIfAbsent(new ViewKey(view, part.input().key()), unused -> new ArrayList<>(2))
        .add(part);
  }

  private void emit(long since, long waitingSince) {
    parts.forEach(
        (target, its) ->
            context
                .views()
                .accept(
                    new WindowInput.Changed(new RowChange(target.key(), since, its), waitingSince),
                    target.view()));
    parts.clear();
  }

  /** Replaces a row with a deletion that names nobody, so that no older version comes back. */
  private void erase(
      String key, @Nullable CurrentRow old, byte[] order, @Nullable String owner, long wall) {
    CurrentRow deletion =
        new CurrentRow(order, wall, wall, null, NOTHING, layouts.current(), NOTHING);
    replace(old, deletion, List.of(), Profile.NO_EVENT);
    state.put(
        key,
        key,
        ErasedVersions.isInKey(table, key, owner) ? null : deletion.write(bytes.clear()),
        wall);
  }

  /** Removes an erased user's row, or a deletion that has outlived the retention. */
  private void tidy(String key) {
    byte[] saved = state.get(key, key);
    if (saved == null) {
      return;
    }
    CurrentRow row = CurrentRow.read(saved);
    long wall = System.currentTimeMillis();
    if (ErasedVersions.covers(erasures, row.owner(), row.knownSince())) {
      erase(key, row, row.order(), row.owner(), wall);
    } else if (row.deletedAt() > 0 && wall - row.deletedAt() > context.retentionMillis()) {
      state.put(key, key, null, wall);
    }
  }
}
