package dev.footfall.client;

import dev.footfall.FootfallException;
import dev.footfall.event.text.TypedKeys;
import dev.footfall.schema.Column;
import dev.footfall.schema.ViewSchema;
import dev.footfall.store.Store;
import dev.footfall.store.profile.ProfileLookup;
import dev.footfall.store.profile.ViewSnapshot;
import dev.footfall.value.ValueType;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Some of a view's features, ready to be read, as the view was at one moment. */
final class Selection {
  final ViewSnapshot view;
  final ViewSchema chosen;
  final ProfileLookup lookup;
  private final Map<String, Integer> places = new HashMap<>();

  Selection(Store store, ViewSnapshot view, List<String> features, Duration timeout) {
    this.view = view;
    ViewSchema all = view.schema();
    chosen =
        features.isEmpty()
            ? all
            : new ViewSchema(
                all.name(), all.keys(), features.stream().map(all::feature).distinct().toList());
    lookup = store.lookup(view, chosen, timeout);
    chosen.features().forEach(feature -> places.put(feature.name(), places.size()));
  }

  int place(String feature) {
    Integer place = places.get(feature);
    return place != null ? place : chosen.features().indexOf(chosen.feature(feature));
  }

  /** The texts of a whole key, or of its first columns, as row keys have them. */
  List<String> key(List<String> typed, boolean whole) {
    List<Column> columns = chosen.keys();
    if (whole ? typed.size() != columns.size() : typed.isEmpty() || typed.size() > columns.size()) {
      throw new FootfallException(
          "The key of %s is (%s)."
              .formatted(
                  chosen.name(),
                  columns.stream().map(Column::name).collect(Collectors.joining(", "))));
    }
    typed.forEach(ClientContext::checkKey);
    return columns.stream().allMatch(column -> column.type().equals(ValueType.STRING))
        ? typed
        : TypedKeys.normalize(chosen, typed, ZoneOffset.UTC);
  }
}
