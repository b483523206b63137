package dev.footfall.pipeline.row;

import dev.footfall.eval.ViewInput;
import dev.footfall.feature.Definitions;
import dev.footfall.feature.View;
import dev.footfall.schema.EventTable;
import dev.footfall.window.AggregateInput;
import dev.footfall.window.InputLayout;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Numbers the forms that one keyed table's inputs have had. A row keeps the form in which it was
 * counted until it changes or a fill reaches it, so a change takes out of each measure only what
 * that measure has counted.
 */
final class RowLayouts {
  /** An input that a row has added to a view. {@code measures} is null if it is in all of them. */
  record Counted(int view, AggregateInput input, @Nullable BitSet measures) {}

  /**
   * One form. Its JSON is part of the savepoint format.
   *
   * @param branches those that read the table. A term that an upgrade has dropped is removed,
   *     because it gets new state if it comes back.
   */
  record Layout(List<InputLayout> branches) {}

  private record Conversion(int view, InputLayout.Converter converter) {}

  private final Definitions definitions;
  private final List<Layout> layouts = new ArrayList<>();

  /** The view of each branch in the current layout, and that place by view and branch. */
  private final List<Integer> views = new ArrayList<>();

  private final int[][] places;
  private final Map<List<Integer>, Optional<Conversion>> conversions = new HashMap<>();

  RowLayouts(Definitions definitions, EventTable table, List<Layout> restored) {
    this.definitions = definitions;
    places = new int[definitions.views().size()][];
    List<InputLayout> branches = new ArrayList<>();
    for (int v = 0; v < places.length; v++) {
      View view = definitions.views().get(v);
      places[v] = new int[view.branches().size()];
      for (int b = 0; b < places[v].length; b++) {
        if (view.branches().get(b).table().equals(table.name())) {
          places[v][b] = branches.size();
          views.add(v);
          branches.add(InputLayout.of(view, view.branches().get(b)));
        }
      }
    }

    restored.forEach(
        old -> layouts.add(new Layout(old.branches().stream().map(this::kept).toList())));
    Layout current = new Layout(branches);
    if (restored.isEmpty() || !restored.get(restored.size() - 1).equals(current)) {
      layouts.add(current);
    }
  }

  List<Layout> all() {
    return layouts;
  }

  /** Returns the number of the current layout. */
  int current() {
    return layouts.size() - 1;
  }

  /** Returns the place of an input's branch in the current layout. */
  int place(ViewInput input) {
    return places[input.view()][input.branch()];
  }

  /** Returns a saved input in its view's present form, or null if no measure has it any more. */
  @Nullable Counted read(int layout, int place, AggregateInput saved) {
    if (layout == current()) {
      return new Counted(views.get(place), saved, null);
    }
    return conversions
        .computeIfAbsent(
            List.of(layout, place), unused -> conversion(layouts.get(layout).branches().get(place)))
        .map(it -> new Counted(it.view(), it.converter().convert(saved), it.converter().measures()))
        .orElse(null);
  }

  private Optional<Conversion> conversion(InputLayout old) {
    return view(old.view())
        .filter(view -> !old.terms().isEmpty())
        .map(view -> new Conversion(definitions.views().indexOf(view), old.to(view)));
  }

  private InputLayout kept(InputLayout old) {
    return view(old.view())
        .map(old::keptIn)
        .orElseGet(() -> new InputLayout(old.view(), old.inputs(), Map.of()));
  }

  private Optional<View> view(String name) {
    return definitions.views().stream().filter(view -> view.name().equals(name)).findFirst();
  }
}
