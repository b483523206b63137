package dev.footfall.batch.training;

import dev.footfall.feature.Definitions;
import dev.footfall.feature.RequestView;
import dev.footfall.feature.View;
import dev.footfall.schema.EventTable;
import java.io.Serializable;
import java.util.List;
import java.util.function.Function;

/**
 * The stored views and keyed tables whose past values a job looks up. The job's stages name each by
 * its index in the list.
 */
record LookupInputs(Definitions definitions, List<RequestView.Input> list) implements Serializable {
  LookupInputs {
    list = List.copyOf(list);
  }

  /** Returns the tables whose own stored events and versions the inputs are computed from. */
  List<EventTable> tables() {
    return tables(definitions::tablesOf);
  }

  /** Like {@link #tables}, with the keyed tables that the views join to their events. */
  List<EventTable> allTables() {
    return tables(definitions::allTablesOf);
  }

  private List<EventTable> tables(Function<View, List<EventTable>> ofView) {
    List<String> names =
        list.stream()
            .flatMap(
                input ->
                    (input.keyed() ? List.of(table(input)) : ofView.apply(view(input))).stream())
            .map(EventTable::name)
            .toList();
    return definitions.tables().stream().filter(table -> names.contains(table.name())).toList();
  }

  /** Returns the inputs that are views. */
  List<View> views() {
    return list.stream().filter(input -> !input.keyed()).map(this::view).toList();
  }

  EventTable table(RequestView.Input input) {
    return definitions.table(input.name());
  }

  /** Returns an input's view with only the features that are its columns, in their order. */
  View view(RequestView.Input input) {
    return definitions.view(input.name()).withOnly(input.columnNames());
  }
}
