package dev.footfall.pipeline.fill;

import dev.footfall.config.Settings;
import dev.footfall.eval.EventEvaluator;
import dev.footfall.eval.ViewInput;
import dev.footfall.event.EventRow;
import dev.footfall.event.Position;
import dev.footfall.event.Rejection;
import dev.footfall.feature.Definitions;
import dev.footfall.feature.Measure;
import dev.footfall.feature.View;
import dev.footfall.history.MissingHistory;
import dev.footfall.history.PastEvent;
import dev.footfall.history.TableHistory;
import dev.footfall.pipeline.runtime.JobMetadata;
import dev.footfall.pipeline.runtime.Lookups;
import dev.footfall.pipeline.runtime.UserInput;
import dev.footfall.pipeline.runtime.WindowInput;
import dev.footfall.schema.EventTable;
import dev.footfall.store.meta.Completeness;
import dev.footfall.time.TimeWindow;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * Converts one split's stored events into inputs for the terms that the split fills. It also
 * records for readers how much of each measure's window those events cover.
 */
final class FillInputs {
  /** A stored event for which an expression of a view failed. */
  record LeftOut(Position position, Rejection cause) {}

  /**
   * One table of the split.
   *
   * @param measures the indexes of the measures to fill, by view and branch
   */
  private record Table(
      FillSplit.TablePart part,
      TableHistory source,
      EventEvaluator evaluator,
      Lookups lookups,
      List<List<BitSet>> measures) {}

  private final FillSplit.Events split;
  private final Definitions definitions;
  private final Map<String, Table> tables = new LinkedHashMap<>();
  private final JobMetadata metadata;
  private final MissingHistory missing;
  private final Duration ttl;
  private final Map<List<String>, List<Long>> recorded = new HashMap<>();
  private final long limit;
  private final List<LeftOut> leftOut = new ArrayList<>();
  private long oldest = Long.MAX_VALUE;
  private long newest = Long.MIN_VALUE;

  FillInputs(
      FillSplit.Events split,
      Definitions definitions,
      FillState planned,
      JobMetadata metadata,
      Settings settings,
      long limit,
      ClassLoader userCode) {
    this.split = split;
    this.definitions = definitions;
    this.metadata = metadata;
    this.limit = limit;
    for (FillSplit.TablePart part : split.tables()) {
      EventTable table = definitions.tables().get(definitions.tableIds().indexOf(part.table()));
      List<List<BitSet>> measures =
          definitions.views().stream()
              .map(
                  view ->
                      view.branches().stream()
                          .map(branch -> part.measureIndexes(view, branch))
                          .toList())
              .toList();
      tables.put(
          table.name(),
          new Table(
              part,
              new TableHistory(table, planned.history(part.table())),
              new EventEvaluator(definitions, table, settings, userCode),
              new Lookups(table, userCode),
              measures));
    }
    missing = new MissingHistory(definitions);
    ttl = metadata.storedData().eventLifetime();
  }

  /** Returns the histories to read, in the order of the split's tables. */
  List<TableHistory> histories() {
    return tables.values().stream().map(Table::source).toList();
  }

  List<UserInput> inputs(List<PastEvent> page) {
    List<UserInput> inputs = new ArrayList<>();
    for (PastEvent event : page) {
      Table table = Objects.requireNonNull(tables.get(event.table()));
      oldest = Math.min(oldest, event.time());
      if (counts(event, table)) {
        missing.observe(event);
        EventRow row = event.row();
        if (row != null) {
          addInputs(event, row, table, inputs);
        }
      }
    }
    recordCoverage();
    return inputs;
  }

  /** Returns the events whose evaluation has failed since the last call. */
  List<LeftOut> takeLeftOut() {
    List<LeftOut> taken = List.copyOf(leftOut);
    leftOut.clear();
    return taken;
  }

  /** Returns the time of the newest event that has been converted. */
  long newest() {
    return newest;
  }

  /**
   * A keyed table's newest version may be sent again, because the state knows what it has counted.
   */
  private boolean counts(PastEvent event, Table table) {
    return event.time() < limit
        && (table.source().table().keyed()
            ? event.until() >= limit
            : !table.part().held().contains(event.stream(), event.position()));
  }

  private void addInputs(PastEvent event, EventRow row, Table table, List<UserInput> inputs) {
    newest = Math.max(newest, row.time());
    EventTable declared = table.source().table();
    int index = definitions.indexOf(declared.name());
    Consumer<Rejection> failed = cause -> leftOut.add(new LeftOut(event.position(), cause));
    if (!StoredInputs.isJoined(declared, event, row)) {
      inputs.add(
          table
              .lookups()
              .forStage(0, StoredInputs.lookup(index, event, row, table.measures()), failed));
      return;
    }

    EventEvaluator.Accepted accepted = table.evaluator().project(row);
    Optional.ofNullable(accepted.leftOut()).ifPresent(failed);
    if (declared.keyed()) {
      inputs.add(
          new UserInput.StoredRow(
              StoredInputs.version(index, declared, event, row, accepted.inputs())));
      return;
    }
    for (ViewInput each : accepted.inputs()) {
      BitSet measures = table.measures().get(each.view()).get(each.branch());
      if (!measures.isEmpty()) {
        inputs.add(
            new UserInput.ForView(
                accepted.row().user(), each.view(), new WindowInput.Past(each.input(), measures)));
      }
    }
  }

  private void recordCoverage() {
    List<Completeness> stored = tables.values().stream().map(this::expiry).toList();
    for (View view : definitions.views()) {
      Map<Integer, Completeness> byMeasure = new TreeMap<>();
      for (int i = 0; i < stored.size(); i++) {
        for (int measure : split.tables().get(i).measureIndexes(view).stream().toArray()) {
          byMeasure.merge(measure, stored.get(i), Completeness::and);
        }
      }
      byMeasure.forEach((measure, completeness) -> recordCoverage(view, measure, completeness));
    }
  }

  /**
   * Events keep expiring while the table is read. Rounding up to a whole minute avoids a write to
   * the meta table for each page.
   */
  private Completeness expiry(Table table) {
    FillSplit.TablePart part = table.part();
    long expired =
        Completeness.ofExpiry(
                table.source().history(), part.extent(), part.held(), part.heldAt(), ttl)
            .expired();
    return new Completeness(
        Long.MIN_VALUE,
        Long.MIN_VALUE,
        expired == Long.MIN_VALUE ? expired : (expired / 60_000 + 1) * 60_000);
  }

  private void recordCoverage(View view, int index, Completeness stored) {
    Measure measure = view.measures().get(index);
    TimeWindow window = measure.window();
    long intact = Math.max(stored.completeFrom(window), missing.completeFrom(view, index));
    // A window with no lower bound starts at the first event, whenever that was.
    long spanned =
        oldest == Long.MAX_VALUE || window.lower().isEmpty()
            ? Long.MAX_VALUE
            : window.leaves(oldest - 1);
    List<Long> found = List.of(spanned, intact);
    if (!found.equals(recorded.put(List.of(view.name(), measure.fingerprint()), found))) {
      metadata.recordCoverage(
          view.name(), measure.fingerprint(), split.fill(), spanned, intact, split.replacing());
    }
  }
}
