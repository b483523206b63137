package dev.footfall.batch.training;

import dev.footfall.feature.Feature;
import dev.footfall.feature.RequestView;
import dev.footfall.feature.View;
import dev.footfall.history.MissingHistory;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.ViewKey;
import dev.footfall.time.TimeWindow;
import java.util.ArrayList;
import java.util.List;

/** A column that is looked up, with the part of the history that its values depend on. */
sealed interface InputColumn {
  static List<InputColumn> all(LookupInputs inputs) {
    List<InputColumn> all = new ArrayList<>();
    for (RequestView.Input input : inputs.list()) {
      if (input.keyed()) {
        input.columns().forEach(column -> all.add(new OfTable(inputs.table(input), column.name())));
      } else {
        View view = inputs.view(input);
        view.features().forEach(feature -> all.add(new OfView(view, feature)));
      }
    }
    return all;
  }

  String input();

  String name();

  default String id() {
    return ViewKey.of(input(), name());
  }

  List<TimeWindow> windows();

  /** Returns those of its windows in which the table's events or rows count. */
  List<TimeWindow> windowsOver(String table);

  /** Returns the first as-of time at which it needs none of the events that are unusable for it. */
  long completeFrom(MissingHistory missing);

  /** A feature of a stored view. */
  record OfView(View view, Feature feature) implements InputColumn {
    @Override
    public String input() {
      return view.name();
    }

    @Override
    public String name() {
      return feature.qualifier();
    }

    @Override
    public List<TimeWindow> windows() {
      return view.windows(feature);
    }

    @Override
    public List<TimeWindow> windowsOver(String table) {
      return feature.measures().stream()
          .filter(measure -> view.feeds(table, measure))
          .map(measure -> view.measures().get(measure).window())
          .toList();
    }

    @Override
    public long completeFrom(MissingHistory missing) {
      return feature.measures().stream()
          .mapToLong(measure -> missing.completeFrom(view, measure))
          .max()
          .orElse(Long.MIN_VALUE);
    }
  }

  /** A column of a keyed table. A row may be of any age, so its window has no bounds. */
  record OfTable(EventTable keyed, String name) implements InputColumn {
    @Override
    public String input() {
      return keyed.name();
    }

    @Override
    public List<TimeWindow> windows() {
      return List.of(TimeWindow.LIFETIME);
    }

    @Override
    public List<TimeWindow> windowsOver(String table) {
      return table.equals(keyed.name()) ? windows() : List.of();
    }

    @Override
    public long completeFrom(MissingHistory missing) {
      return missing.completeFrom(keyed, name);
    }
  }
}
