package dev.footfall.skew;

import dev.footfall.feature.Definitions;
import dev.footfall.feature.RequestView;
import dev.footfall.schema.Column;
import dev.footfall.schema.EventTable;
import dev.footfall.serving.InputFingerprints;
import dev.footfall.serving.log.LoggedRequest;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds the parts of the current definitions that mean what they meant for a logged request. */
final class CurrentViews {
  private final Definitions definitions;

  /** Every stored view and keyed table, with all its columns. */
  private final Map<String, RequestView.Input> inputs = new HashMap<>();

  private final Map<String, Map<String, String>> fingerprints = new HashMap<>();

  CurrentViews(Definitions definitions) {
    this.definitions = definitions;
    definitions
        .views()
        .forEach(view -> add(view.name(), false, view.keys(), view.schema().features()));
    for (EventTable table : definitions.tables()) {
      if (table.keyed()) {
        add(table.name(), true, table.keyColumns(), table.columns());
      }
    }
  }

  private void add(String name, boolean keyed, List<Column> keys, List<Column> columns) {
    inputs.put(name, new RequestView.Input(name, keyed, keys, columns));
    fingerprints.put(name, InputFingerprints.of(definitions, name));
  }

  boolean has(String requestView) {
    return definitions.requestView(requestView).isPresent();
  }

  /** Returns the request's view, or null if it or one of its inputs has changed. */
  @Nullable RequestView viewOf(LoggedRequest logged) {
    return definitions
        .requestView(logged.view())
        .filter(view -> view.fingerprint().equals(logged.fingerprint()))
        .filter(
            view ->
                view.inputs().stream()
                    .allMatch(input -> unchanged(input, logged).equals(input.columns())))
        .orElse(null);
  }

  /** Returns the request's inputs by name, each with its unchanged columns. */
  Map<String, RequestView.Input> inputsOf(LoggedRequest logged) {
    Map<String, RequestView.Input> found = new HashMap<>();
    RequestView view = viewOf(logged);
    if (view != null) {
      view.inputs().forEach(input -> found.put(input.name(), input));
      return found;
    }
    for (RequestView.Input input : inputs.values()) {
      List<Column> columns = unchanged(input, logged);
      if (!columns.isEmpty()) {
        found.put(
            input.name(),
            new RequestView.Input(input.name(), input.keyed(), input.keys(), columns));
      }
    }
    return found;
  }

  private List<Column> unchanged(RequestView.Input input, LoggedRequest logged) {
    Map<String, String> then = logged.inputFingerprints().getOrDefault(input.name(), Map.of());
    Map<String, String> now = fingerprints.getOrDefault(input.name(), Map.of());
    return input.columns().stream()
        .filter(column -> now.getOrDefault(column.name(), "").equals(then.get(column.name())))
        .toList();
  }
}
